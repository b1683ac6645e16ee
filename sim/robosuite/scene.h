// Composes scenes from robosuite's MJCF files, as its Python classes do.
#pragma once

#include <string>

#include "sim/model.h"

namespace deguv::robosuite {

inline constexpr int kHorizon = 500;
inline constexpr int kPhysicsSteps = 25;  // Of 2 ms, for control at 20 Hz.

// A file among the package's assets.
Path Asset(const std::string& name);

// The room, with robosuite's physics options and a table whose top is centred on `top`.
absl::StatusOr<Spec> TableArena(const Eigen::Vector3d& top, const Eigen::Vector3d& size);

// Adds a Panda with its gripper, on a pedestal that stands at `base`.
absl::Status AddPanda(mjSpec& scene, const Eigen::Vector3d& base);

// Adds the free body NAME_main, with the geoms NAME_g0 to touch and NAME_g0_vis to see.
void AddBox(mjSpec& scene, const std::string& name, double half_size, const std::string& texture);

// Gives that box, in a compiled model, another size at the same density.
void ResizeBox(mjModel& model, const std::string& name, const Eigen::Vector3d& half_size);

}  // namespace deguv::robosuite
