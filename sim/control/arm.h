// An arm's joints, driven by torque.
#pragma once

#include <vector>

#include "sim/model.h"

namespace deguv {

// Its vectors and matrices have a fixed size. Places beyond its joints act as idle unit masses.
class Arm {
 public:
  static constexpr int kMostJoints = 8;
  using Joints = Eigen::Matrix<double, kMostJoints, 1>;
  using Inertia = Eigen::Matrix<double, kMostJoints, kMostJoints>;
  using Jacobian = Eigen::Matrix<double, 6, kMostJoints>;

  // The actuator that drives the joint directly, or -1.
  static int MotorOf(const mjModel& model, int joint);

  // The joints are hinges or slides, each with a motor. Servos among those become plain motors, and
  // keep their force limits.
  Arm(mjModel& model, const std::vector<int>& joints);

  [[nodiscard]] int size() const { return static_cast<int>(dofs_.size()); }
  [[nodiscard]] Joints Angles(const mjData& data) const { return Gather(data.qpos, addresses_); }
  [[nodiscard]] Joints Speeds(const mjData& data) const { return Gather(data.qvel, dofs_); }
  Inertia InertiaAt(const mjData& data);
  Jacobian JacobianAt(const mjData& data, int site);  // Of its position, then of its rotation.

  // Adds what gravity and the arm's own motion call for. MuJoCo clips each to its motor's range.
  void Apply(const Joints& torques, mjData& data) const;

 private:
  static Joints Gather(const mjtNum* values, const std::vector<int>& indices);

  const mjModel& model_;
  std::vector<int> addresses_, dofs_, motors_;
  std::vector<mjtNum> scratch_;
};

}  // namespace deguv
