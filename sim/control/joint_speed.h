// Joint-velocity control, as an industrial arm's servos give it.
#pragma once

#include <optional>

#include "sim/control/arm.h"
#include "sim/control/controller.h"

namespace deguv {

struct JointSpeedSettings {
  // A box that a site must stay in.
  struct Fence {
    int site;
    Eigen::AlignedBox3d box;
  };

  double speed = 1;          // At a full action, in radians or metres per second.
  double acceleration = 10;  // At most.
  std::vector<std::pair<double, double>> bounds;  // One for each action; later joints hold still.
  std::optional<Fence> fence;
};

class JointSpeed final : public Controller {
 public:
  JointSpeed(const mjModel& model, Arm arm, JointSpeedSettings settings)
      : arm_(std::move(arm)), settings_(std::move(settings)), timestep_(model.opt.timestep) {}

  [[nodiscard]] int action_size() const override {
    return static_cast<int>(settings_.bounds.size());
  }
  [[nodiscard]] std::vector<ActionPart> Parts() const override {
    return {{.kind = "joint_speeds", .size = action_size(), .speed = settings_.speed}};
  }
  void Start(const mjData& data) override;
  void Command(const mjData& data, std::span<const float> action) override;
  void Control(mjData& data) override;

 private:
  void KeepWithinFence(const mjData& data);
  // The speeds, lowered so that each joint can stop before its bounds.
  [[nodiscard]] Arm::Joints WithinBounds(Arm::Joints speeds) const;

  Arm arm_;
  const JointSpeedSettings settings_;
  const double timestep_;
  Arm::Joints wanted_;           // Speeds.
  Arm::Joints angles_, speeds_;  // Of the path that the servos follow.
};

}  // namespace deguv
