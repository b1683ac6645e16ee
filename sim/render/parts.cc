#include "sim/render/parts.h"

#include "common/status.h"
#include "sim/model.h"

namespace deguv {
namespace {

constexpr int kLastDrawnGroup = 2;

Eigen::Affine3f PoseAt(const mjtNum* positions, const mjtNum* quaternions, ptrdiff_t index) {
  const mjtNum* q = quaternions + 4 * index;
  return Eigen::Affine3d(Eigen::Translation3d(VectorAt(positions, index)) *
                         Eigen::Quaterniond(q[0], q[1], q[2], q[3]))
      .cast<float>();
}

// Its own colour wins over its material's, unless it is the default grey.
void Colour(const mjModel& model, const float* rgba, int group, Part& part) {
  part.rgba = Eigen::Vector4f(rgba);
  if (part.material >= 0 && part.rgba == Eigen::Vector4f(0.5, 0.5, 0.5, 1))
    part.rgba = Eigen::Vector4f(model.mat_rgba + ptrdiff_t{4} * part.material);
  part.drawn = group <= kLastDrawnGroup && part.rgba[3] > 0;
}

absl::Status Refuse(const mjModel& model, const char* what, mjtObj type, int id) {
  const std::string name = NameOf(model, type, id);
  return Invalid("the renderer cannot draw ", what, " (", mju_type2Str(type), " ",
                 name.empty() ? absl::StrCat("number ", id) : "'" + name + "'", ")");
}

}  // namespace

std::vector<Part> PartsOf(const mjModel& model) {
  std::vector<Part> parts;
  for (int i = 0; i < model.ngeom; ++i) {
    parts.push_back({i, model.geom_bodyid[i], model.geom_type[i], model.geom_dataid[i],
                     model.geom_matid[i], VectorAt(model.geom_size, i).cast<float>(),
                     PoseAt(model.geom_pos, model.geom_quat, i)});
    Colour(model, model.geom_rgba + ptrdiff_t{4} * i, model.geom_group[i], parts.back());
  }
  for (int i = 0; i < model.nsite; ++i) {
    parts.push_back({static_cast<int>(parts.size()), model.site_bodyid[i], model.site_type[i], -1,
                     model.site_matid[i], VectorAt(model.site_size, i).cast<float>(),
                     PoseAt(model.site_pos, model.site_quat, i)});
    Colour(model, model.site_rgba + ptrdiff_t{4} * i, model.site_group[i], parts.back());
  }
  return parts;
}

absl::Status CheckDrawable(const mjModel& model) {
  for (const Part& part : PartsOf(model)) {
    if (!part.drawn) continue;
    if (part.type == mjGEOM_HFIELD) return Refuse(model, "a height field", mjOBJ_GEOM, part.id);
    if (part.type == mjGEOM_SDF)
      return Refuse(model, "a signed distance field", mjOBJ_GEOM, part.id);
  }
  if (model.nflex > 0) return Refuse(model, "a flex", mjOBJ_FLEX, 0);
  if (model.nskin > 0) return Refuse(model, "a skin", mjOBJ_SKIN, 0);
  for (int id = 0; id < model.nlight; ++id) {
    const int type = model.light_type[id];
    if (model.light_active[id] && type != mjLIGHT_SPOT && type != mjLIGHT_DIRECTIONAL)
      return Refuse(model, "a point or image light", mjOBJ_LIGHT, id);
  }
  for (int id = 0; id < model.ntex; ++id) {
    if (model.tex_nchannel[id] < 3) return Refuse(model, "a compressed texture", mjOBJ_TEXTURE, id);
  }
  return absl::OkStatus();
}

absl::Status CheckCamera(const mjModel& model, int camera) {
  if (model.cam_projection[camera] != mjPROJ_PERSPECTIVE)
    return Refuse(model, "an orthographic view", mjOBJ_CAMERA, camera);
  if (!Eigen::Vector2f(model.cam_intrinsic + ptrdiff_t{4} * camera + 2).isZero())
    return Refuse(model, "a view whose principal point is off centre", mjOBJ_CAMERA, camera);
  return absl::OkStatus();
}

}  // namespace deguv
