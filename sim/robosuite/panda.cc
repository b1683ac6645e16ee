#include "sim/robosuite/panda.h"

#include <algorithm>
#include <numbers>

namespace deguv::robosuite {
namespace {

using std::numbers::pi;

constexpr std::array<double, 7> kRestingAngles = {0, pi / 16, 0, -5 * pi / 6, 0, pi - 0.2, pi / 4};
constexpr double kAngleNoise = 0.02;
constexpr double kRestingFinger = 0.020833;
constexpr double kFingerTravel = 0.04;
constexpr double kGripperRate = 0.01;  // Of the command, per physics step.
constexpr double kLongestShift = 0.05;
constexpr double kLongestTurn = 0.5;

Eigen::Vector3d Clipped(std::span<const float> three) {
  return Eigen::Vector3f(three.data()).cast<double>().cwiseMax(-1).cwiseMin(1);
}

}  // namespace

Panda::Panda(const mjModel& model)
    : first_joint_(IdOf(model, mjOBJ_JOINT, "robot0_joint1")),
      first_position_(model.jnt_qposadr[first_joint_]),
      first_motor_(IdOf(model, mjOBJ_ACTUATOR, "robot0_torq_j1")),
      first_finger_motor_(IdOf(model, mjOBJ_ACTUATOR, "gripper0_gripper_finger_joint1")),
      hand_(IdOf(model, mjOBJ_SITE, "gripper0_grip_site")),
      pads_{IdOf(model, mjOBJ_GEOM, "gripper0_finger1_pad_collision"),
            IdOf(model, mjOBJ_GEOM, "gripper0_finger2_pad_collision")},
      controller_(model, first_joint_, hand_) {}

void Panda::Reset(Random& random, mjData& data) const {
  mjtNum* position = data.qpos + first_position_;
  for (const double angle : kRestingAngles) *position++ = angle + kAngleNoise * random.Normal();
  position[0] = kRestingFinger;
  position[1] = -kRestingFinger;
}

void Panda::Start(const mjData& data) {
  controller_.Start(data);
  gripper_command_ = 0;
}

void Panda::Command(const mjData& data, std::span<const float> action) {
  Eigen::Vector3d turn = Eigen::Vector3d::Zero();
  if (action.size() > 4) turn = kLongestTurn * Clipped(action.subspan(3));
  controller_.Move(data, kLongestShift * Clipped(action), turn);
  gripper_direction_ = mju_sign(action.back());
}

void Panda::Control(mjData& data) {
  // MuJoCo clips each torque to its motor's range.
  std::ranges::copy(controller_.Torques(data), data.ctrl + first_motor_);
  gripper_command_ = std::clamp(gripper_command_ + kGripperRate * gripper_direction_, -1.0, 1.0);
  const double opening = kFingerTravel * (1 - gripper_command_) / 2;
  data.ctrl[first_finger_motor_] = opening;
  data.ctrl[first_finger_motor_ + 1] = -opening;
}

Eigen::Vector3d Panda::Hand(const mjData& data) const { return VectorAt(data.site_xpos, hand_); }

bool Panda::Grasps(const mjData& data, int geom) const {
  return std::ranges::all_of(pads_, [&](int pad) {
    return std::ranges::any_of(std::span(data.contact, data.ncon), [&](const mjContact& contact) {
      return std::minmax(contact.geom[0], contact.geom[1]) == std::minmax(pad, geom);
    });
  });
}

}  // namespace deguv::robosuite
