// Controllers that drive the model's own actuators.
#pragma once

#include "sim/control/controller.h"

namespace deguv {

// An action for each actuator, stretched over its control range if it has one.
class DirectControl final : public Controller {
 public:
  DirectControl(const mjModel& model, std::vector<int> actuators)
      : model_(model), actuators_(std::move(actuators)) {}

  [[nodiscard]] int action_size() const override { return static_cast<int>(actuators_.size()); }
  [[nodiscard]] std::vector<ActionPart> Parts() const override {
    return {{"actuators", action_size()}};
  }
  void Start(const mjData& /*data*/) override { action_.clear(); }
  void Command(const mjData& /*data*/, std::span<const float> action) override {
    action_.assign(action.begin(), action.end());
  }
  void Control(mjData& data) override;

 private:
  const mjModel& model_;
  const std::vector<int> actuators_;
  std::vector<float> action_;
};

// As in robosuite, only the action's sign counts: positive closes. It moves a command, which starts
// halfway, at a steady rate.
class Gripper final : public Controller {
 public:
  struct Finger {
    int actuator;
    double open, closed;  // Its control at either end.
  };

  // `seconds` is the time from open to closed.
  Gripper(const mjModel& model, std::vector<Finger> fingers, double seconds)
      : fingers_(std::move(fingers)), seconds_(seconds), rate_(2 * model.opt.timestep / seconds) {}

  [[nodiscard]] int action_size() const override { return 1; }
  [[nodiscard]] std::vector<ActionPart> Parts() const override {
    return {{.kind = "gripper", .size = 1, .speed = 1 / seconds_}};
  }
  void Start(const mjData& /*data*/) override { command_ = direction_ = 0; }
  void Command(const mjData& /*data*/, std::span<const float> action) override {
    direction_ = mju_sign(action[0]);
  }
  void Control(mjData& data) override;
  [[nodiscard]] std::vector<float> SummedCommands() const override {
    return {static_cast<float>(command_)};
  }

 private:
  const std::vector<Finger> fingers_;
  const double seconds_, rate_;
  double command_ = 0;  // From -1, open, to 1, closed.
  double direction_ = 0;
};

}  // namespace deguv
