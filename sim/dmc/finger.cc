// dmc/finger-spin: keep a wheel spinning by flicking it.

#include "sim/dmc/suite.h"

namespace deguv {
namespace {

constexpr double kSpinDamping = 0.03;
constexpr double kFastEnough = 15;  // Radians per second, clockwise.

class Spin final : public Task {
 public:
  explicit Spin(mjModel& model)
      : model_(model), hinge_(model.jnt_dofadr[IdOf(model, mjOBJ_JOINT, "hinge")]) {
    model.dof_damping[hinge_] = kSpinDamping;
  }

  void Reset(Random& random, mjData& data) override {
    do {
      dmc::RandomiseJoints(model_, random, data);
    } while (dmc::Collides(model_, data));
  }

  [[nodiscard]] Outcome Score(const mjData& data) const override {
    return {.reward = data.qvel[hinge_] <= -kFastEnough ? 1.0F : 0};
  }

 private:
  const mjModel& model_;
  const int hinge_;
};

}  // namespace

TaskInfo SpinTask() {
  return dmc::Describe({.name = "finger",
                        .actions = 2,
                        .physics_steps = 2,
                        .distance = 1.1,
                        .hidden_sites = {"target", "tip"}},
                       "spin", "Spin a wheel with a finger", "frames: 300000",
                       [](mjModel& model) { return std::make_unique<Spin>(model); });
}

}  // namespace deguv
