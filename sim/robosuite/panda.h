// The Panda arm and its gripper, as tasks see them.
#pragma once

#include "sim/mujoco_environment.h"

namespace deguv::robosuite {

class Panda {
 public:
  explicit Panda(const mjModel& model, int index = 0);

  void Reset(Random& random, mjData& data) const;
  // robosuite's: operational space for the arm, and then the gripper if there is one.
  void AddControllers(const Config& config, EnvironmentParts& parts) const;

  [[nodiscard]] Eigen::Vector3d Hand(const mjData& data) const {
    return VectorAt(data.site_xpos, hand_);
  }
  // Whether both finger pads touch the object.
  [[nodiscard]] bool Grasps(const mjData& data, const Geoms& object) const;

 private:
  const int first_joint_, first_position_, hand_;
  const int first_finger_motor_;  // -1 with no gripper.
  std::vector<Geoms> pads_;
};

}  // namespace deguv::robosuite
