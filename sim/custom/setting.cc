#include "sim/custom/setting.h"

#include <algorithm>
#include <set>

#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "sim/tasks.h"

namespace deguv::custom {
namespace {

constexpr const char* kOwnCamera = "deguv_camera";
constexpr std::string_view kAssetsScheme = "assets:";

Path Locate(const Field& name, const Path& folder) {
  const std::string path = name.Text();
  if (!path.starts_with(kAssetsScheme)) return (folder / path).lexically_normal();
  return absl::StrCat(TaskFiles::kAssets, "/", path.substr(kAssetsScheme.size()));
}

struct Aim {
  explicit Aim(const Field& section) {
    section.Allow({"body", "position", "look_at", "up", "field_of_view"});
    const auto vector = [&](const char* key) {
      return Eigen::Vector3d(section[key].Numbers(3).data());
    };
    position = vector("position");
    const Eigen::Vector3d back = position - vector("look_at");
    const Eigen::Vector3d right =
        (section["up"].given() ? vector("up") : Eigen::Vector3d::UnitZ()).cross(back);
    if (right.norm() < 1e-9)
      section.Fail("it looks along 'up', which is z unless you give another");
    Eigen::Matrix<double, 3, 3, Eigen::RowMajor> axes;
    axes << right.normalized(), back.cross(right).normalized(), back.normalized();
    mju_mat2Quat(orientation.data(), axes.data());
    body = section["body"].Text("world");
    field_of_view = section["field_of_view"].Number(1, 170, 45);
  }

  std::string body;
  Eigen::Vector3d position;
  std::array<double, 4> orientation{};
  double field_of_view;
};

void AddCamera(const Field& section, mjSpec& spec) {
  const Aim aim(section);
  mjsBody* body = mjs_findBody(&spec, aim.body.c_str());
  if (body == nullptr) return section["body"].Fail("the scene has no body '", aim.body, "'");
  mjsCamera* camera = mjs_addCamera(body, nullptr);
  mjs_setName(camera->element, kOwnCamera);
  Store(aim.position, camera->pos);
  std::ranges::copy(aim.orientation, camera->quat);
  camera->fovy = aim.field_of_view;
}

// A compiled scene can gain no camera, so a copy's first one is moved.
std::shared_ptr<const Scene> WithCamera(const Field& section, const SceneModels& built) {
  const Aim aim(section);
  const int body = mj_name2id(built.visual.get(), mjOBJ_BODY, aim.body.c_str());
  if (body < 0) section["body"].Fail("the scene has no body '", aim.body, "'");
  if (section.failed()) return nullptr;
  SceneModels models{Model(mj_copyModel(nullptr, built.visual.get())),
                     Model(mj_copyModel(nullptr, built.physics.get()))};
  for (mjModel* model : {models.visual.get(), models.physics.get()}) {
    CHECK_GT(model->ncam, 0);
    model->cam_mode[0] = mjCAMLIGHT_FIXED;
    model->cam_bodyid[0] = body;
    Store(aim.position, model->cam_pos);
    std::ranges::copy(aim.orientation, model->cam_quat);
    model->cam_fovy[0] = aim.field_of_view;
  }
  return std::make_shared<Scene>(std::move(models));
}

absl::StatusOr<Spec> Compose(const Field& task, const Path& folder, TaskFiles& files) {
  const auto parse = [&](const Field& name) -> Spec {
    const Path path = Locate(name, folder);
    if (!name.failed()) name.Check(files.Read(path).status());
    if (name.failed()) return nullptr;
    absl::StatusOr<Spec> spec = ParseMjcf(path, files.vfs());
    name.Check(spec.status());
    return spec.ok() ? *std::move(spec) : nullptr;
  };
  Spec scene = parse(task["scene"]);
  for (const Field& part : task["attach"].Items()) {
    part.Allow({"file", "to", "prefix"});
    if (const Spec child = parse(part["file"]))
      part.Check(Attach(*scene, part["to"].Text("world"), child->element, part["prefix"].Text("")));
  }
  if (!task.failed() && task["camera"].is_map()) AddCamera(task["camera"], *scene);
  if (task.failed()) return absl::CancelledError();  // The task's own failure came first.
  return scene;
}

std::shared_ptr<const Scene> BuiltInScene(const Field& task) {
  const Field name = task["scene"];
  if (task["attach"].given()) name.Fail("a built-in scene takes no attachments");
  const auto found = FindTask(name.Text());
  name.Check(Within("neither an .xml file nor a built-in task", found.status()));
  if (found.ok() && !(*found)->scene) name.Fail(name.Text(), " has no scene to build on");
  if (name.failed()) return nullptr;
  const auto scene = (*found)->scene();
  name.Check(scene.status());
  if (scene.ok() && task["camera"].is_map()) return WithCamera(task["camera"], (*scene)->models);
  return {std::shared_ptr<void>(), scene.value_or(nullptr)};  // It lasts as long as the process.
}

std::shared_ptr<const Scene> OwnScene(const Field& task, const Path& folder, TaskFiles& files) {
  auto models = Compile([&] { return Compose(task, folder, files); }, files.vfs());
  if (!models.ok()) {
    task["scene"].Check(files.refusal().ok() ? models.status() : files.refusal());
    return nullptr;
  }
  task["scene"].Check(CheckDrawable(*models->visual));
  return task.failed() ? nullptr : std::make_shared<Scene>(*std::move(models));
}

// A tree of bodies is a robot if an actuator turns one of its joints, and an object if it can move.
std::vector<Role> GuessRoles(const mjModel& model) {
  std::set<int> robots;
  std::set<int> movable;
  for (int joint = 0; joint < model.njnt; ++joint)
    movable.insert(model.body_rootid[model.jnt_bodyid[joint]]);
  for (ptrdiff_t id = 0; id < model.nactuator; ++id) {
    if (model.actuator_trntype[id] == mjTRN_JOINT)
      robots.insert(model.body_rootid[model.jnt_bodyid[model.actuator_trnid[2 * id]]]);
  }
  std::vector<Role> roles;
  for (int geom = 0; geom < model.ngeom; ++geom) {
    const int root = model.body_rootid[model.geom_bodyid[geom]];
    roles.push_back(robots.contains(root)           ? Role::kRobot
                    : movable.contains(root)        ? Role::kObject
                    : model.body_mocapid[root] >= 0 ? Role::kKept
                    : absl::StrContainsIgnoreCase(NameOf(model, mjOBJ_GEOM, geom), "wall")
                        ? Role::kWall
                    : model.geom_type[geom] == mjGEOM_PLANE ? Role::kFloor
                                                            : Role::kTable);
  }
  return roles;
}

std::vector<Role> ReadRoles(const mjModel& visual, const Field& looks) {
  static const std::map<std::string, Role> kRoles = {
      {"floor", Role::kFloor},   {"wall", Role::kWall},   {"table", Role::kTable},
      {"object", Role::kObject}, {"robot", Role::kRobot}, {"unchanged", Role::kKept}};
  std::vector<Role> roles = GuessRoles(visual);
  for (const auto& [name, role] : looks.Entries()) {
    const Geoms geoms = FindGeoms(visual, name);
    std::fill(roles.begin() + geoms.first, roles.begin() + geoms.end,
              kRoles.at(role.Choice({"floor", "wall", "table", "object", "robot", "unchanged"})));
  }
  return roles;
}

}  // namespace

Setting ReadSetting(const Field& task, const Path& folder, TaskFiles& files) {
  const bool is_file = Path(task["scene"].Text()).has_extension();
  if (task.failed()) return {};
  Setting setting{is_file ? OwnScene(task, folder, files) : BuiltInScene(task)};
  if (task.failed()) return {};
  const mjModel& visual = *setting.scene->models.visual;
  const Field camera = task["camera"];
  setting.camera = !camera.is_map() ? Find(visual, camera, mjOBJ_CAMERA)
                   : is_file        ? IdOf(visual, mjOBJ_CAMERA, kOwnCamera)
                                    : 0;
  if (!task.failed()) camera.Check(CheckCamera(visual, setting.camera));
  setting.roles = ReadRoles(visual, task["looks"]);
  return setting;
}

}  // namespace deguv::custom
