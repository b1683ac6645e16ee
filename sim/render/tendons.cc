#include "sim/render/tendons.h"

#include <algorithm>
#include <span>

namespace deguv {
namespace {

constexpr int kMostPiecesPerTendon = 100;

}  // namespace

Tendons::Tendons(const mjModel& model) : model_(model) {
  only_tendons_.flags[mjVIS_TENDON] = 1;
  std::fill_n(only_tendons_.tendongroup, 3, 1);
  mjv_makeScene(&model, &scene_, kMostPiecesPerTendon * model.ntendon + 2 * model.nwrap);
}

void Tendons::Draw(const mjData& data, Look& look) {
  if (model_.ntendon == 0) return;
  scene_.ngeom = 0;
  // With these options it writes nothing to the data.
  mjv_addGeoms(&model_, const_cast<mjData*>(&data), &only_tendons_, nullptr, mjCAT_DYNAMIC,
               &scene_);
  for (const mjvGeom& piece : std::span(scene_.geoms, scene_.ngeom)) {
    const Eigen::Vector3f half_size(piece.size);
    if (piece.objtype != mjOBJ_TENDON || piece.rgba[3] == 0 || half_size.minCoeff() <= 0) continue;
    const auto id = static_cast<int>(model_.ngeom + model_.nsite + piece.objid);
    Eigen::Affine3f pose(Eigen::Translation3f(Eigen::Vector3f(piece.pos)));
    pose.linear() = Eigen::Matrix3f(piece.mat).transpose() * half_size.asDiagonal();
    look.props.push_back({mjGEOM_CYLINDER, pose, id});
    look.materials[id].colour = Eigen::Vector3f(piece.rgba);
  }
}

}  // namespace deguv
