#include "sim/robosuite/scene.h"

#include <algorithm>
#include <array>

#include "common/status.h"

namespace deguv::robosuite {
namespace {

using Eigen::Vector3d;

constexpr int kCollisionGroup = 0;
constexpr int kVisualGroup = 1;
constexpr int kHiddenGroup = 3;
constexpr double kPedestalHeight = 0.912;
constexpr double kPedestalTop = 0.01;
constexpr double kLegRadius = 0.025;
constexpr double kLegInset = 0.1;
constexpr mjtSize kArenaBytes = 8 << 20;

void Store(const Vector3d& value, double* field) { std::ranges::copy(value, field); }

mjsGeom* FindGeom(const mjSpec& spec, const std::string& name) {
  return mjs_asGeom(mjs_findElement(&spec, mjOBJ_GEOM, name.c_str()));
}

template <typename Visit>
void ForEach(const mjSpec& spec, mjtObj type, const Visit& visit) {
  for (mjsElement* element = mjs_firstElement(&spec, type); element != nullptr;
       element = mjs_nextElement(&spec, element)) {
    visit(element);
  }
}

// The files lean on settings that robosuite keeps in a file of its own.
absl::StatusOr<Spec> Parse(const std::string& name) {
  std::array<char, 1024> error{};
  Spec spec(mj_parseXML(Asset(name).c_str(), nullptr, error.data(), error.size()));
  if (!spec) return Refused("cannot read the asset ", Asset(name).string(), ": ", error.data());
  spec->compiler.degree = false;
  // robosuite draws only its visual group, and weighs only its collision group.
  spec->compiler.inertiagrouprange[0] = spec->compiler.inertiagrouprange[1] = kHiddenGroup;
  ForEach(*spec, mjOBJ_GEOM, [](mjsElement* element) {
    if (int& group = mjs_asGeom(element)->group; group == kCollisionGroup) group = kHiddenGroup;
  });
  return spec;
}

absl::Status Attach(mjSpec& scene, const char* parent, const mjSpec& part, const char* root,
                    const char* prefix) {
  const mjsFrame* frame = mjs_addFrame(mjs_findBody(&scene, parent), nullptr);
  if (mjs_attach(frame->element, mjs_findBody(&part, root)->element, prefix, "") == nullptr) {
    return absl::InternalError(mjs_getError(&scene));
  }
  return absl::OkStatus();
}

}  // namespace

Path Asset(const std::string& name) { return AssetsFolder() / "robosuite/models/assets" / name; }

absl::StatusOr<Spec> TableArena(const Vector3d& top, const Vector3d& size) {
  ASSIGN_OR_RETURN(Spec scene, Parse("arenas/table_arena.xml"));
  mjOption& option = scene->option;
  option.impratio = 20;
  option.cone = mjCONE_ELLIPTIC;
  option.density = 1.2;
  option.viscosity = 2e-5;
  // The first two restore the contacts of the MuJoCo that robosuite 1.4 was made for.
  option.disableflags |= mjDSBL_NATIVECCD | mjDSBL_MULTICCD | mjDSBL_SENSOR;
  scene->visual.map.znear = 0.001;
  scene->memory = kArenaBytes;

  const Vector3d half = size / 2;
  const Vector3d centre = top - Vector3d(0, 0, half.z());
  Store(centre, mjs_findBody(scene.get(), "table")->pos);
  Store(half, FindGeom(*scene, "table_collision")->size);
  Store(half, FindGeom(*scene, "table_visual")->size);
  const auto inset = [](double reach) { return reach > 2 * kLegInset ? reach - kLegInset : 0; };
  for (int leg = 1; leg <= 4; ++leg) {
    mjsGeom* geom = FindGeom(*scene, absl::StrCat("table_leg", leg, "_visual"));
    Store({kLegRadius, centre.z() / 2, 0}, geom->size);
    Store({inset(half.x()) * (leg == 1 || leg == 4 ? 1 : -1), inset(half.y()) * (leg <= 2 ? 1 : -1),
           -centre.z() / 2},
          geom->pos);
  }
  return scene;
}

absl::Status AddPanda(mjSpec& scene, const Vector3d& base) {
  ASSIGN_OR_RETURN(const Spec arm, Parse("robots/panda/robot.xml"));
  ASSIGN_OR_RETURN(const Spec gripper, Parse("grippers/panda_gripper.xml"));
  ASSIGN_OR_RETURN(const Spec mount, Parse("mounts/rethink_mount.xml"));
  Store(base + Vector3d(0, 0, kPedestalHeight), mjs_findBody(arm.get(), "base")->pos);
  Store({0, 0, kPedestalTop}, mjs_findBody(mount.get(), "base")->pos);
  int number = 0;
  ForEach(*arm, mjOBJ_JOINT, [&](mjsElement* element) {
    mjs_asJoint(element)->armature = 5.0 / ++number;
    mjs_asJoint(element)->frictionloss = 0.1;
  });
  RETURN_IF_ERROR(Attach(scene, "world", *arm, "base", "robot0_"));
  RETURN_IF_ERROR(Attach(scene, "robot0_right_hand", *gripper, "right_gripper", "gripper0_"));
  return Attach(scene, "robot0_base", *mount, "base", "mount0_");
}

void AddBox(mjSpec& scene, const std::string& name, double half_size, const std::string& texture) {
  mjsTexture* image = mjs_addTexture(&scene);
  mjs_setName(image->element, name.c_str());
  mjs_setString(image->file, Asset("textures/" + texture).c_str());
  mjsMaterial* material = mjs_addMaterial(&scene, nullptr);
  mjs_setName(material->element, name.c_str());
  mjs_setInStringVec(material->textures, mjTEXROLE_RGB, name.c_str());
  material->specular = 0.4;
  material->shininess = 0.1;

  mjsBody* body = mjs_addBody(mjs_findBody(&scene, "world"), nullptr);
  mjs_setName(body->element, (name + "_main").c_str());
  mjs_setName(mjs_addFreeJoint(body)->element, (name + "_joint0").c_str());
  const auto add_geom = [&](const char* suffix, int group) {
    mjsGeom* geom = mjs_addGeom(body, nullptr);
    mjs_setName(geom->element, (name + suffix).c_str());
    geom->type = mjGEOM_BOX;
    geom->group = group;
    Store(Vector3d::Constant(half_size), geom->size);
    return geom;
  };
  add_geom("_g0", kHiddenGroup);
  mjsGeom* visual = add_geom("_g0_vis", kVisualGroup);
  visual->contype = visual->conaffinity = 0;
  mjs_setString(visual->material, name.c_str());
}

void ResizeBox(mjModel& model, const std::string& name, const Vector3d& half_size) {
  const ptrdiff_t geom = IdOf(model, mjOBJ_GEOM, name + "_g0");
  const ptrdiff_t body = model.geom_bodyid[geom];
  const double mass = model.body_mass[body] *=
      half_size.prod() / VectorAt(model.geom_size, geom).prod();
  const Eigen::Array3d squares = half_size.array().square();
  Store(mass / 3 * (squares.sum() - squares), model.body_inertia + 3 * body);
  Store(half_size, model.geom_size + 3 * geom);
  Store(half_size, model.geom_aabb + 6 * geom + 3);
  Store(half_size, model.bvh_aabb + ptrdiff_t{6} * model.body_bvhadr[body] + 3);
  model.geom_rbound[geom] = half_size.norm();
  mj_setConst(&model, Data(mj_makeData(&model)).get());
}

}  // namespace deguv::robosuite
