// What a model shows. Geoms, sites and tendons are numbered on from one another, in that order.
#pragma once

#include <mujoco/mujoco.h>

#include <Eigen/Geometry>
#include <vector>

#include "absl/status/status.h"

namespace deguv {

// A geom or a site.
struct Part {
  int id, body, type, mesh, material;
  Eigen::Vector3f size;
  Eigen::Affine3f pose;  // In its body's frame.
  Eigen::Vector4f rgba;
  bool drawn;  // As MuJoCo does by default: groups 0 to 2, unless wholly transparent.
};

std::vector<Part> PartsOf(const mjModel& model);

// Each names the first thing that the renderer cannot draw.
absl::Status CheckDrawable(const mjModel& model);
absl::Status CheckCamera(const mjModel& model, int camera);

}  // namespace deguv
