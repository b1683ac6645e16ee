// The camera and the controls that a policy was trained with, which a robot must match.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace deguv {

// Consecutive numbers of an action, each from -1 to 1. docs/export.md explains the kinds.
struct ActionPart {
  std::string kind = "other";
  int size = 0;
  double step = 0;   // Of a shift or a turn: how far a full action puts the goal from the hand.
  double speed = 0;  // At a full action, per second: metres, radians or gripper strokes.
};

struct CameraModel {
  double vertical_fov = 0;   // Degrees; 0 if unknown.
  double aspect = 1;         // The width of the field over its height.
  double typical_depth = 0;  // The median, in metres; 0 if unknown.
  bool moves = false;
  // In the world, as an episode starts. It looks along its -z, with y up. The order is w, x, y, z.
  std::array<double, 3> position{};
  std::array<double, 4> orientation{1, 0, 0, 0};
};

struct Rig {
  [[nodiscard]] int action_size() const;
  [[nodiscard]] int grippers() const;

  // Moves each gripper's summed command, from -1 (open) to 1, as the action does in so many control
  // steps. This is Environment::SummedCommands for a world that cannot tell it.
  void SumCommands(const float* action, int steps, float* sums) const;

  double control_rate = 0;  // Control steps per second; 0 if unknown.
  CameraModel camera;
  std::vector<ActionPart> actions;
};

}  // namespace deguv
