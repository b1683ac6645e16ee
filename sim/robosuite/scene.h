// Composes scenes from robosuite's MJCF files, as its Python classes do.
#pragma once

#include <string>

#include "sim/composing.h"

namespace deguv::robosuite {

// The room in arenas/NAME_arena.xml, with robosuite's physics options.
absl::StatusOr<Spec> Arena(const std::string& name);
// Centres the top of the arena's table on `top`.
void PlaceTable(mjSpec& scene, const Eigen::Vector3d& top, const Eigen::Vector3d& size);
void PlaceCamera(mjSpec& scene, const Eigen::Vector3d& position, const Eigen::Vector4d& quaternion);

// Adds Panda number `index`, on a pedestal that stands at `base`, with or without its gripper.
absl::Status AddPanda(mjSpec& scene, const Eigen::Vector3d& base, double yaw = 0, int index = 0,
                      bool gripper = true);

// Adds the body in objects/FILE.xml to `parent`, as NAME_object. Its parts' names start with NAME_.
absl::StatusOr<mjsBody*> AddObject(mjSpec& scene, const std::string& parent,
                                   const std::string& file, const std::string& name);

// Adds the body NAME_main to `parent`, with one geom, NAME_g0, of a material called NAME.
mjsBody* AddShape(mjSpec& scene, const std::string& parent, const std::string& name, mjtGeom type,
                  const Eigen::Vector3d& size, const std::string& texture,
                  const Eigen::Vector3f& colour = Eigen::Vector3f::Ones());

// Stretches that box or cylinder, in a compiled model, at the same density.
void StretchShape(mjModel& model, const std::string& name, const Eigen::Vector3d& factors);

}  // namespace deguv::robosuite
