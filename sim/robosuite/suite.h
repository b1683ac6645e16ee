// What robosuite's tasks have in common: timing, camera, controllers and modes.
#pragma once

#include <cmath>

#include "common/status.h"
#include "sim/effects/wardrobe.h"
#include "sim/placement.h"
#include "sim/robosuite/panda.h"
#include "sim/robosuite/scene.h"
#include "sim/tasks.h"

namespace deguv::robosuite {

inline const Eigen::Vector3d kPandaBase(-0.56, 0, 0);

struct Definition {
  std::string name, description;  // The name is without "robosuite/".
  Composer compose;
  // Gives the parts their task, and changes the model and look that they have.
  std::function<absl::Status(const EnvironmentOptions&, EnvironmentParts&)> equip;
  TaskSettings settings;
  std::map<std::string, Role> roles;  // By material, beyond those of the room and the table.
  std::vector<std::string> textures;  // Those that it adds to the room's.
  ViGenScenes vigen_scenes = ViGenScenes::kLiftAndDoor;
  bool vigen_room = true;  // Whether RL-ViGen trains it in a room of its own.
  bool two_arms = false;   // If so, they have no grippers.
};

TaskInfo Describe(const Definition& definition);

// Changes the size of what AddShape made, as it is felt and as it is drawn.
void Stretch(const std::string& shape, const Eigen::Vector3d& factors, EnvironmentParts& parts);

// 1 at no distance, and falling to 0.
inline double Closeness(double scaled_distance) { return 1 - std::tanh(scaled_distance); }

}  // namespace deguv::robosuite
