// dmc/cartpole-balance and dmc/cartpole-swingup: hold a pole upright by pushing its cart.

#include <numbers>

#include "sim/dmc/suite.h"

namespace deguv {
namespace {

constexpr int kCart = 0;  // Coordinates.
constexpr int kPole = 1;
constexpr double kNoise = 0.01;

class Cartpole final : public Task {
 public:
  explicit Cartpole(bool hangs) : hangs_(hangs) {}

  void Reset(Random& random, mjData& data) override {
    data.qpos[kCart] = hangs_ ? kNoise * random.Normal() : random.Uniform(-0.1, 0.1);
    data.qpos[kPole] =
        hangs_ ? std::numbers::pi + kNoise * random.Normal() : random.Uniform(-0.034, 0.034);
    for (const int joint : {kCart, kPole}) data.qvel[joint] = kNoise * random.Normal();
  }

  [[nodiscard]] Outcome Score(const mjData& data) const override {
    const double upright = (1 + std::cos(data.qpos[kPole])) / 2;
    const double centred = (1 + dmc::Bell(data.qpos[kCart], 2)) / 2;
    const double gentle = 1 - data.ctrl[0] * data.ctrl[0] / 5;
    const double slow = (1 + dmc::Bell(data.qvel[kPole], 5)) / 2;
    return {.reward = static_cast<float>(upright * centred * gentle * slow)};
  }

 private:
  const bool hangs_;
};

dmc::Domain Domain() {
  return {.name = "cartpole", .actions = 1, .physics_steps = 1, .distance = 4};
}

}  // namespace

TaskInfo BalanceTask() {
  return dmc::Describe(Domain(), "balance", "Keep a pole upright on a cart", "frames: 200000",
                       [](mjModel&) { return std::make_unique<Cartpole>(/*hangs=*/false); });
}

TaskInfo SwingUpTask() {
  return dmc::Describe(Domain(), "swingup", "Swing it up first", "frames: 400000",
                       [](mjModel&) { return std::make_unique<Cartpole>(/*hangs=*/true); });
}

}  // namespace deguv
