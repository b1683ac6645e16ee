// dmc/ball_in_cup-catch: swing a ball on a string into the cup that it hangs from.

#include "sim/dmc/suite.h"

namespace deguv {
namespace {

class Catch final : public Task {
 public:
  explicit Catch(const mjModel& model)
      : model_(model),
        ball_(IdOf(model, mjOBJ_GEOM, "ball")),
        target_(IdOf(model, mjOBJ_SITE, "target")) {}

  void Reset(Random& random, mjData& data) override {
    do {
      data.qpos[AddressOf(model_, "ball_x")] = random.Uniform(-0.2, 0.2);
      data.qpos[AddressOf(model_, "ball_z")] = random.Uniform(0.2, 0.5);
    } while (dmc::Collides(model_, data));
  }

  // 1 while the whole ball is in the cup.
  [[nodiscard]] Outcome Score(const mjData& data) const override {
    const Eigen::Vector3d offset =
        VectorAt(data.site_xpos, target_) - VectorAt(data.geom_xpos, ball_);
    const Eigen::Vector3d room = VectorAt(model_.site_size, target_) - offset.cwiseAbs();
    return {.reward =
                std::min(room.x(), room.z()) > VectorAt(model_.geom_size, ball_)[0] ? 1.0F : 0};
  }

 private:
  const mjModel& model_;
  const int ball_, target_;
};

}  // namespace

TaskInfo CatchTask() {
  return dmc::Describe({.name = "ball_in_cup", .actions = 2, .physics_steps = 10, .distance = 1.1},
                       "catch", "Swing a ball into a cup", "frames: 300000",
                       [](mjModel& model) { return std::make_unique<Catch>(model); });
}

}  // namespace deguv
