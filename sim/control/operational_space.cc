#include "sim/control/operational_space.h"

#include <Eigen/Cholesky>
#include <cmath>

namespace deguv {
namespace {

constexpr double kPostureStiffness = 10;
constexpr double kLeastMobility = 1e-9;  // For arms that cannot move the hand in every way.

using Wrench = Eigen::Matrix<double, 6, 1>;

// The acceleration of a critically damped spring.
template <typename Vector>
Vector Spring(double stiffness, const Vector& error, const Vector& velocity) {
  return stiffness * error - 2 * std::sqrt(stiffness) * velocity;
}

}  // namespace

std::vector<ActionPart> OperationalSpace::Parts() const {
  std::vector<ActionPart> parts = {{"shift", 3, hand_.longest_shift},
                                   {"turn", 3, hand_.longest_turn}};
  parts.resize(action_size_ / 3);
  return parts;
}

void OperationalSpace::Start(const mjData& data) {
  posture_ = arm_.Angles(data);
  goal_position_ = VectorAt(data.site_xpos, hand_.site);
  goal_rotation_ = RotationAt(data.site_xmat, hand_.site);
}

void OperationalSpace::Command(const mjData& data, std::span<const float> action) {
  goal_position_ = VectorAt(data.site_xpos, hand_.site) +
                   hand_.longest_shift * VectorAt(action.data(), 0).cast<double>();
  if (action.size() == 3) return;
  const Eigen::Vector3d turn = hand_.longest_turn * VectorAt(action.data(), 1).cast<double>();
  if (const double angle = turn.norm(); angle > 0)
    goal_rotation_ =
        Eigen::AngleAxisd(angle, turn / angle) * RotationAt(data.site_xmat, hand_.site);
}

void OperationalSpace::Control(mjData& data) {
  const Arm::Jacobian jacobian = arm_.JacobianAt(data, hand_.site);
  const Arm::Inertia inertia = arm_.InertiaAt(data);
  const Arm::Joints speeds = arm_.Speeds(data);

  Wrench error;
  error << goal_position_ - VectorAt(data.site_xpos, hand_.site), 0, 0, 0;
  const Eigen::Matrix3d rotation = RotationAt(data.site_xmat, hand_.site);
  for (int axis = 0; axis < 3; ++axis) {
    error.tail<3>() += rotation.col(axis).cross(goal_rotation_.col(axis)) / 2;
  }
  const auto wanted = Spring<Wrench>(hand_.stiffness, error, jacobian * speeds);

  // J M^-1 J^T. Its inverse is the inertia that the hand feels; robosuite inverts the position
  // and the rotation block apart.
  Eigen::Matrix<double, 6, 6> mobility = jacobian.lazyProduct(
      Eigen::Matrix<double, Arm::kMostJoints, 6>(inertia.llt().solve(jacobian.transpose())));
  mobility.diagonal().array() += kLeastMobility;
  Wrench wrench;
  wrench << mobility.topLeftCorner<3, 3>().inverse() * wanted.head<3>(),
      mobility.bottomRightCorner<3, 3>().inverse() * wanted.tail<3>();

  // The pull towards the resting posture, less whatever of it would move the hand.
  const auto settle = Spring<Arm::Joints>(kPostureStiffness, posture_ - arm_.Angles(data), speeds);
  wrench -= mobility.llt().solve(jacobian.lazyProduct(settle));
  arm_.Apply(jacobian.transpose().lazyProduct(wrench) + inertia.lazyProduct(settle), data);
}

}  // namespace deguv
