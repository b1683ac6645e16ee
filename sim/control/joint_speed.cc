#include "sim/control/joint_speed.h"

#include <algorithm>
#include <cmath>

namespace deguv {
namespace {

constexpr double kCreep = 0.002;       // Metres per second.
constexpr double kBandwidth = 50;      // Of the servos, in radians per second.
constexpr double kLongestLead = 0.05;  // Of the path, over a joint that something holds back.

}  // namespace

void JointSpeed::Start(const mjData& data) {
  angles_ = arm_.Angles(data);
  speeds_ = wanted_ = Arm::Joints::Zero();
}

void JointSpeed::Command(const mjData& data, std::span<const float> action) {
  for (size_t i = 0; i < action.size(); ++i) wanted_[i] = settings_.speed * action[i];
  if (settings_.fence) KeepWithinFence(data);
}

// Changes the wanted speeds least, such that the site could still stop before each side.
void JointSpeed::KeepWithinFence(const mjData& data) {
  const auto& [site, box] = *settings_.fence;
  Eigen::Matrix<double, 3, Arm::kMostJoints> jacobian = arm_.JacobianAt(data, site).topRows<3>();
  jacobian.rightCols(Arm::kMostJoints - action_size()).setZero();
  const double seconds_to_stop = settings_.speed / settings_.acceleration;
  const Eigen::Vector3d position =  // If it braked now.
      VectorAt(data.site_xpos, site) + seconds_to_stop / 2 * (jacobian * speeds_);
  const Eigen::Vector3d velocity = jacobian * wanted_;
  const Eigen::Vector3d least = (box.min() - position) / seconds_to_stop;
  const Eigen::Vector3d most = (box.max() - position) / seconds_to_stop;
  const Eigen::Vector3d allowed = velocity.cwiseMax(least).cwiseMin(most);
  const Eigen::Matrix3d reach =
      jacobian.lazyProduct(jacobian.transpose()) + 1e-4 * Eigen::Matrix3d::Identity();
  wanted_ += jacobian.transpose() * (reach.inverse() * (allowed - velocity));
  wanted_ = WithinBounds(wanted_ / std::max(1.0, wanted_.cwiseAbs().maxCoeff() / settings_.speed));
  // A joint at its bound cannot do its part of that.
  const Eigen::Array3d left = jacobian * wanted_;
  if ((left < least.array().min(0) - kCreep || left > most.array().max(0) + kCreep).any())
    wanted_.setZero();
}

Arm::Joints JointSpeed::WithinBounds(Arm::Joints speeds) const {
  const auto stopping_within = [&](double distance) {
    return std::sqrt(2 * settings_.acceleration * std::max(0.0, distance));
  };
  for (int i = 0; i < action_size(); ++i) {
    const auto [low, high] = settings_.bounds[i];
    speeds[i] = std::clamp(speeds[i], -stopping_within(angles_[i] - low),
                           stopping_within(high - angles_[i]));
  }
  return speeds;
}

void JointSpeed::Control(mjData& data) {
  const Arm::Joints change = WithinBounds(wanted_) - speeds_;
  const double most = settings_.acceleration * timestep_;
  speeds_ += change.cwiseMax(-most).cwiseMin(most);
  const Arm::Joints measured = arm_.Angles(data);
  const Arm::Joints lead =
      (angles_ + timestep_ * speeds_ - measured).cwiseMax(-kLongestLead).cwiseMin(kLongestLead);
  angles_ = measured + lead;
  const double bandwidth = std::min(kBandwidth, 0.25 / timestep_);
  const Arm::Joints acceleration =
      bandwidth * (bandwidth * lead + 2 * (speeds_ - arm_.Speeds(data)));
  arm_.Apply(arm_.InertiaAt(data).lazyProduct(acceleration), data);
}

}  // namespace deguv
