// Operational-space control of an arm's hand (Khatib, 1987). The defaults are robosuite 1.4's.
#pragma once

#include "common/config.h"
#include "sim/control/arm.h"
#include "sim/control/controller.h"

namespace deguv {

struct HandSettings {
  int site = 0;
  double longest_shift = 0.05;  // Metres, along each axis.
  double longest_turn = 0.5;    // Radians, about each axis.
  double stiffness = 150;
};

// An action is a shift and, with osc_pose, a turn. Both are from the present pose, in the world's
// frame. With no turn, the orientation's goal stays as it was.
class OperationalSpace final : public Controller {
 public:
  static int ActionSize(const Config& config) { return config.controller == "osc_pose" ? 6 : 3; }

  OperationalSpace(Arm arm, const HandSettings& hand, const Config& config)
      : arm_(std::move(arm)), hand_(hand), action_size_(ActionSize(config)) {
    hand_.longest_turn *= config.turn_share;
  }

  [[nodiscard]] int action_size() const override { return action_size_; }
  [[nodiscard]] std::vector<ActionPart> Parts() const override;
  [[nodiscard]] int hand() const override { return hand_.site; }
  // The present joint angles become the resting posture.
  void Start(const mjData& data) override;
  void Command(const mjData& data, std::span<const float> action) override;
  void Control(mjData& data) override;

 private:
  Arm arm_;
  HandSettings hand_;
  const int action_size_;
  Arm::Joints posture_;
  Eigen::Vector3d goal_position_;
  Eigen::Matrix3d goal_rotation_;
};

}  // namespace deguv
