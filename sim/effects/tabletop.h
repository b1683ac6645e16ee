// The modes of the robosuite tasks and of task files: RL-ViGen's, and two that disturb the depth.
#pragma once

#include "sim/effects/effect.h"
#include "sim/effects/wardrobe.h"

namespace deguv {

// What they need to know of a scene.
struct Tabletop {
  std::vector<Role> roles;  // By geom.
  int horizon;
  ViGenScenes vigen_scenes = ViGenScenes::kLiftAndDoor;
  std::vector<std::string> seen;  // robosuite's textures that training shows.
};

std::vector<std::string> TabletopModes();
std::vector<std::string> FurtherTabletopModes();

absl::StatusOr<Mode> MakeTabletopMode(const Tabletop& tabletop, const Config& config,
                                      const EnvironmentOptions& options);

}  // namespace deguv
