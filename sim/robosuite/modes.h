// RL-ViGen's visual modes, on the textures of the robosuite package and generated backgrounds.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/mujoco_environment.h"

namespace deguv::robosuite {

std::vector<std::string> ModeNames();

// The files that a mode's scenes take their textures from.
std::vector<std::string> TexturePool(const std::string& mode, Appearances appearances);

// `object` is the visual geom of the thing that the task handles.
absl::StatusOr<std::unique_ptr<Mode>> MakeMode(const mjModel& visual, const std::string& object,
                                               const EnvironmentOptions& options);

}  // namespace deguv::robosuite
