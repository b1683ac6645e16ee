// Operational-space control of a seven-joint arm (Khatib, 1987), with robosuite 1.4's gains.
#pragma once

#include <vector>

#include "sim/model.h"

namespace deguv::robosuite {

class OperationalSpaceController {
 public:
  static constexpr int kJoints = 7;
  using Joints = Eigen::Matrix<double, kJoints, 1>;

  // The arm's joints are consecutive, from `first_joint`. `site` is the hand.
  OperationalSpaceController(const mjModel& model, int first_joint, int site);

  // Holds the present pose, and makes the present joint angles the resting posture.
  void Start(const mjData& data);

  // Sets the goal relative to the present pose, in the world frame: metres, and an axis scaled by
  // radians. With no turn, the orientation's goal stays as it was.
  void Move(const mjData& data, const Eigen::Vector3d& shift, const Eigen::Vector3d& turn);

  // Needs the position and velocity stages of the step.
  Joints Torques(const mjData& data);

 private:
  const mjModel& model_;
  const int first_position_, first_dof_, site_;
  Joints posture_;
  Eigen::Vector3d goal_position_;
  Eigen::Matrix3d goal_rotation_;
  std::vector<mjtNum> jacobian_, inertia_;  // Scratch, over all degrees of freedom.
};

}  // namespace deguv::robosuite
