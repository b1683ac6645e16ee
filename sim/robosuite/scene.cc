#include "sim/robosuite/scene.h"

#include <algorithm>

#include "common/status.h"

namespace deguv::robosuite {
namespace {

using Eigen::Vector3d;

constexpr int kCollisionGroup = 0;
constexpr int kHiddenGroup = 3;
constexpr double kPedestalHeight = 0.912;
constexpr double kPedestalTop = 0.01;
constexpr double kLegRadius = 0.025;
constexpr double kLegInset = 0.1;
constexpr mjtSize kArenaBytes = 8 << 20;

Path Asset(const std::string& name) { return AssetsFolder() / "robosuite/models/assets" / name; }

mjsGeom* FindGeom(const mjSpec& spec, const std::string& name) {
  return mjs_asGeom(mjs_findElement(&spec, mjOBJ_GEOM, name.c_str()));
}

// The files lean on settings that robosuite keeps in a file of its own. It never shows their sites.
absl::StatusOr<Spec> Parse(const std::string& name) {
  ASSIGN_OR_RETURN(Spec spec, ParseMjcf(Asset(name)));
  spec->compiler.degree = false;
  ForEach(*spec, mjOBJ_SITE, [](mjsElement* site) { mjs_asSite(site)->group = kHiddenGroup; });
  ForEach(*spec, mjOBJ_TEXTURE,
          [](mjsElement* texture) { mjs_asTexture(texture)->colorspace = mjCOLORSPACE_LINEAR; });
  return spec;
}

// Arenas and robots have one set of geoms to draw, and another to touch.
absl::StatusOr<Spec> ParseTwofold(const std::string& name) {
  ASSIGN_OR_RETURN(Spec spec, Parse(name));
  ForEach(*spec, mjOBJ_GEOM, [](mjsElement* element) {
    mjsGeom& geom = *mjs_asGeom(element);
    if (geom.group == kCollisionGroup) {
      geom.group = kHiddenGroup;
    } else {
      geom.mass = 0;
    }
  });
  return spec;
}

const mjsElement* Root(const Spec& part, const char* body) {
  return mjs_findBody(part.get(), body)->element;
}

}  // namespace

absl::StatusOr<Spec> Arena(const std::string& name) {
  ASSIGN_OR_RETURN(Spec scene, ParseTwofold("arenas/" + name + "_arena.xml"));
  mjOption& option = scene->option;
  option.impratio = 20;
  option.cone = mjCONE_ELLIPTIC;
  option.density = 1.2;
  option.viscosity = 2e-5;
  // The first two restore the contacts of the MuJoCo that robosuite 1.4 was made for.
  option.disableflags |= mjDSBL_NATIVECCD | mjDSBL_MULTICCD | mjDSBL_SENSOR;
  scene->visual.map.znear = 0.001;
  scene->memory = kArenaBytes;
  return scene;
}

void PlaceTable(mjSpec& scene, const Vector3d& top, const Vector3d& size) {
  const Vector3d half = size / 2;
  const Vector3d centre = top - Vector3d(0, 0, half.z());
  Store(centre, mjs_findBody(&scene, "table")->pos);
  Store(half, FindGeom(scene, "table_collision")->size);
  Store(half, FindGeom(scene, "table_visual")->size);
  const auto inset = [](double reach) { return reach > 2 * kLegInset ? reach - kLegInset : 0; };
  for (int leg = 1; leg <= 4; ++leg) {
    mjsGeom* geom = FindGeom(scene, absl::StrCat("table_leg", leg, "_visual"));
    Store({kLegRadius, centre.z() / 2, 0}, geom->size);
    Store({inset(half.x()) * (leg == 1 || leg == 4 ? 1 : -1), inset(half.y()) * (leg <= 2 ? 1 : -1),
           -centre.z() / 2},
          geom->pos);
  }
}

void PlaceCamera(mjSpec& scene, const Vector3d& position, const Eigen::Vector4d& quaternion) {
  mjsCamera* camera = mjs_asCamera(mjs_findElement(&scene, mjOBJ_CAMERA, "agentview"));
  Store(position, camera->pos);
  std::ranges::copy(quaternion, camera->quat);
}

absl::Status AddPanda(mjSpec& scene, const Vector3d& base, double yaw, int index, bool gripper) {
  const std::string hand = gripper ? "panda_gripper" : "null_gripper";
  ASSIGN_OR_RETURN(const Spec arm, ParseTwofold("robots/panda/robot.xml"));
  ASSIGN_OR_RETURN(const Spec tool, ParseTwofold("grippers/" + hand + ".xml"));
  ASSIGN_OR_RETURN(const Spec mount, ParseTwofold("mounts/rethink_mount.xml"));
  Store(base + Vector3d(0, 0, kPedestalHeight), mjs_findBody(arm.get(), "base")->pos);
  StoreYaw(yaw, mjs_findBody(arm.get(), "base")->quat);
  Store({0, 0, kPedestalTop}, mjs_findBody(mount.get(), "base")->pos);
  int number = 0;
  ForEach(*arm, mjOBJ_JOINT, [&](mjsElement* element) {
    mjs_asJoint(element)->armature = 5.0 / ++number;
    mjs_asJoint(element)->frictionloss = 0.1;
  });
  const std::string robot = absl::StrCat("robot", index, "_");
  RETURN_IF_ERROR(Attach(scene, "world", Root(arm, "base"), robot));
  RETURN_IF_ERROR(Attach(scene, robot + "right_hand",
                         Root(tool, gripper ? "right_gripper" : "null_gripper"),
                         absl::StrCat("gripper", index, "_")));
  return Attach(scene, robot + "base", Root(mount, "base"), absl::StrCat("mount", index, "_"));
}

absl::StatusOr<mjsBody*> AddObject(mjSpec& scene, const std::string& parent,
                                   const std::string& file, const std::string& name) {
  ASSIGN_OR_RETURN(const Spec object, Parse("objects/" + file + ".xml"));
  RETURN_IF_ERROR(Attach(scene, parent, Root(object, "object"), name + "_"));
  return mjs_findBody(&scene, (name + "_object").c_str());
}

mjsBody* AddShape(mjSpec& scene, const std::string& parent, const std::string& name, mjtGeom type,
                  const Vector3d& size, const std::string& texture, const Eigen::Vector3f& colour) {
  mjsMaterial* material = mjs_addMaterial(&scene, nullptr);
  mjs_setName(material->element, name.c_str());
  std::ranges::copy(colour, material->rgba);
  material->specular = 0.4;
  material->shininess = 0.1;
  if (!texture.empty()) {
    mjsTexture* image = mjs_addTexture(&scene);
    mjs_setName(image->element, name.c_str());
    mjs_setString(image->file, Asset("textures/" + texture).c_str());
    mjs_setInStringVec(material->textures, mjTEXROLE_RGB, name.c_str());
  }
  mjsBody* body = mjs_addBody(mjs_findBody(&scene, parent.c_str()), nullptr);
  mjs_setName(body->element, (name + "_main").c_str());
  mjsGeom* geom = mjs_addGeom(body, nullptr);
  mjs_setName(geom->element, (name + "_g0").c_str());
  mjs_setString(geom->material, name.c_str());
  geom->type = type;
  Store(size, geom->size);
  return body;
}

void StretchShape(mjModel& model, const std::string& name, const Vector3d& factors) {
  const ptrdiff_t geom = IdOf(model, mjOBJ_GEOM, name + "_g0");
  const ptrdiff_t body = model.geom_bodyid[geom];
  const bool box = model.geom_type[geom] == mjGEOM_BOX;
  const Vector3d half = factors.cwiseProduct(Vector3d(model.geom_aabb + 6 * geom + 3));
  const double mass = model.body_mass[body] *= factors.prod();
  // The mean square of each coordinate, over the shape.
  const Eigen::Array3d spread =
      half.array().square() / (box ? Eigen::Array3d(3, 3, 3) : Eigen::Array3d(4, 4, 3));
  Store(mass * (spread.sum() - spread), model.body_inertia + 3 * body);
  Store(box ? half : Vector3d(half.x(), half.z(), 0), model.geom_size + 3 * geom);
  Store(half, model.geom_aabb + 6 * geom + 3);
  Store(half, model.bvh_aabb + ptrdiff_t{6} * model.body_bvhadr[body] + 3);
  model.geom_rbound[geom] = box ? half.norm() : std::hypot(half.x(), half.z());
  mj_setConst(&model, Data(mj_makeData(&model)).get());
}

}  // namespace deguv::robosuite
