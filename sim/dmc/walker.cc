// dmc/walker-stand and dmc/walker-walk: a biped in a plane gets up, and stays up or goes forward.

#include <algorithm>

#include "sim/dmc/suite.h"

namespace deguv {
namespace {

constexpr double kStandingHeight = 1.2;
constexpr double kWalkingSpeed = 1;

class Walker final : public Task {
 public:
  Walker(const mjModel& model, bool walks)
      : model_(model),
        walks_(walks),
        torso_(IdOf(model, mjOBJ_BODY, "torso")),
        speed_(model.sensor_adr[IdOf(model, mjOBJ_SENSOR, "torso_subtreelinvel")]) {}

  void Reset(Random& random, mjData& data) override { dmc::RandomiseJoints(model_, random, data); }

  [[nodiscard]] Outcome Score(const mjData& data) const override {
    const double stoop = std::max(0.0, kStandingHeight - VectorAt(data.xpos, torso_).z());
    const double upright = (1 + RotationAt(data.xmat, torso_)(2, 2)) / 2;
    const double standing = (3 * dmc::Bell(stoop, kStandingHeight / 2) + upright) / 4;
    const double moving = std::clamp(data.sensordata[speed_] / kWalkingSpeed, 0.0, 1.0);
    return {.reward = static_cast<float>(walks_ ? standing * (5 * moving + 1) / 6 : standing)};
  }

 private:
  const mjModel& model_;
  const bool walks_;
  const int torso_, speed_;
};

dmc::Domain Domain() {
  return {.name = "walker", .actions = 6, .physics_steps = 10, .distance = 2.1, .floor_opacity = 1};
}

}  // namespace

TaskInfo StandTask() {
  return dmc::Describe(
      Domain(), "stand", "A planar biped stands up", "frames: 400000",
      [](mjModel& model) { return std::make_unique<Walker>(model, /*walks=*/false); });
}

TaskInfo WalkTask() {
  return dmc::Describe(Domain(), "walk", "It walks at 1 m/s", "frames: 600000", [](mjModel& model) {
    return std::make_unique<Walker>(model, /*walks=*/true);
  });
}

}  // namespace deguv
