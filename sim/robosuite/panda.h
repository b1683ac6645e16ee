// The Panda arm and its gripper, driven by robosuite's actions.
#pragma once

#include <array>
#include <span>

#include "common/config.h"
#include "common/random.h"
#include "sim/robosuite/osc.h"

namespace deguv::robosuite {

// An action is a shift (3), a turn (3, only with osc_pose) and the gripper (1; positive closes).
class Panda {
 public:
  static int ActionSize(const Config& config) { return config.controller == "osc_pose" ? 7 : 4; }

  explicit Panda(const mjModel& model);

  void Reset(Random& random, mjData& data) const;
  void Start(const mjData& data);
  void Command(const mjData& data, std::span<const float> action);
  void Control(mjData& data);

  // From -1, open, to 1, closed.
  [[nodiscard]] float gripper_command() const { return static_cast<float>(gripper_command_); }
  [[nodiscard]] Eigen::Vector3d Hand(const mjData& data) const;
  // Whether both finger pads touch the geom.
  [[nodiscard]] bool Grasps(const mjData& data, int geom) const;

 private:
  const int first_joint_, first_position_, first_motor_, first_finger_motor_, hand_;
  const std::array<int, 2> pads_;
  OperationalSpaceController controller_;
  double gripper_command_ = 0;
  double gripper_direction_ = 0;
};

}  // namespace deguv::robosuite
