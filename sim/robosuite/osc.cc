#include "sim/robosuite/osc.h"

#include <Eigen/Cholesky>
#include <cmath>

namespace deguv::robosuite {
namespace {

constexpr double kStiffness = 150;
constexpr double kPostureStiffness = 10;

using Wrench = Eigen::Matrix<double, 6, 1>;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// The acceleration of a critically damped spring.
template <typename Vector>
Vector Spring(double stiffness, const Vector& error, const Vector& velocity) {
  return stiffness * error - 2 * std::sqrt(stiffness) * velocity;
}

}  // namespace

OperationalSpaceController::OperationalSpaceController(const mjModel& model, int first_joint,
                                                       int site)
    : model_(model),
      first_position_(model.jnt_qposadr[first_joint]),
      first_dof_(model.jnt_dofadr[first_joint]),
      site_(site),
      jacobian_(6 * model.nv),
      inertia_(model.nv * model.nv) {}

void OperationalSpaceController::Start(const mjData& data) {
  posture_ = Joints(data.qpos + first_position_);
  goal_position_ = VectorAt(data.site_xpos, site_);
  goal_rotation_ = RotationAt(data.site_xmat, site_);
}

void OperationalSpaceController::Move(const mjData& data, const Eigen::Vector3d& shift,
                                      const Eigen::Vector3d& turn) {
  goal_position_ = VectorAt(data.site_xpos, site_) + shift;
  if (const double angle = turn.norm(); angle > 0) {
    goal_rotation_ = Eigen::AngleAxisd(angle, turn / angle) * RotationAt(data.site_xmat, site_);
  }
}

OperationalSpaceController::Joints OperationalSpaceController::Torques(const mjData& data) {
  const mjtSize dofs = model_.nv;
  mj_jacSite(&model_, &data, jacobian_.data(), &jacobian_[3 * dofs], site_);
  mj_fullM(&model_, &data, inertia_.data());
  const Eigen::Matrix<double, 6, kJoints> jacobian =
      RowMajor::Map(jacobian_.data(), 6, dofs).block<6, kJoints>(0, first_dof_);
  const Eigen::Matrix<double, kJoints, kJoints> inertia =
      RowMajor::Map(inertia_.data(), dofs, dofs).block<kJoints, kJoints>(first_dof_, first_dof_);
  const Joints angles(data.qpos + first_position_);
  const Joints speeds(data.qvel + first_dof_);

  Wrench error;
  error << goal_position_ - VectorAt(data.site_xpos, site_), 0, 0, 0;
  const Eigen::Matrix3d rotation = RotationAt(data.site_xmat, site_);
  for (int axis = 0; axis < 3; ++axis) {
    error.tail<3>() += rotation.col(axis).cross(goal_rotation_.col(axis)) / 2;
  }
  const auto wanted = Spring<Wrench>(kStiffness, error, jacobian * speeds);

  // J M^-1 J^T. Its inverse is the inertia that the hand feels; robosuite inverts the position
  // and the rotation block apart.
  const Eigen::Matrix<double, 6, 6> mobility = jacobian * inertia.llt().solve(jacobian.transpose());
  Wrench wrench;
  wrench << mobility.topLeftCorner<3, 3>().ldlt().solve(wanted.head<3>()),
      mobility.bottomRightCorner<3, 3>().ldlt().solve(wanted.tail<3>());

  // The pull towards the resting posture, less whatever of it would move the hand.
  const auto settle = Spring<Joints>(kPostureStiffness, posture_ - angles, speeds);
  wrench -= mobility.ldlt().solve(jacobian * settle);
  return jacobian.transpose() * wrench + inertia * settle + Joints(data.qfrc_bias + first_dof_);
}

}  // namespace deguv::robosuite
