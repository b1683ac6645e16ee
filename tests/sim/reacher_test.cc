#include <numbers>

#include "sim/scene.h"
#include "tests/sim/playing.h"

namespace deguv {
namespace {

constexpr const char* kReacher = "ur5/VisualReacher";

// The paper's rule, on the pixels that are at least half disc.
std::pair<double, double> DenseRewardAndRedShare(const Frame& frame) {
  double weighted = 0;
  double red = 0;
  const size_t pixels = frame.pixels();
  for (size_t i = 0; i < pixels; ++i) {
    if (frame.colour[i] < 250 || frame.colour[pixels + i] > 128) continue;
    const auto weight = [&](size_t at) { return 0.5 - std::abs((at + 0.5) / frame.size - 0.5); };
    weighted += weight(i / frame.size) * weight(i % frame.size);
    ++red;
  }
  return {std::min(4.0, 800 * weighted / pixels), red / pixels};
}

TEST(ReacherTest, RewardsAreThoseOfTheRedPixelsThatItDraws) {
  const auto dense = Playground(kReacher, {{"image_size", "200"}}).Make();
  const auto sparse = Playground(kReacher, {{"reward", "sparse"}}).Make();
  Frame frame(200);
  int close = 0;
  for (int seed = 0; seed < 8; ++seed) {
    ASSERT_OK(dense->Reset(seed, 0));
    ASSERT_OK(sparse->Reset(seed, 0));
    for (int step = 0; step < 60; ++step) {
      const std::array<float, 5> forwards = {0, 0.5, -0.3, -0.2, 0};
      const Outcome outcome = dense->Step(forwards);
      EXPECT_EQ(sparse->Step(forwards).reward, outcome.success == true ? 1 : 0);
      if (step % 20 != 19) continue;
      dense->Render(frame);
      const auto [reward, share] = DenseRewardAndRedShare(frame);
      EXPECT_NEAR(outcome.reward, reward, 0.03 + 0.08 * reward);
      if (std::abs(share - 0.015) > 0.001) {
        EXPECT_EQ(outcome.success, share > 0.015);
      }
      close += outcome.success == true ? 1 : 0;
    }
  }
  EXPECT_GT(close, 0);
}

TEST(ReacherTest, JointsAndHandKeepToTheirLimits) {
  const Playground playground(kReacher);
  const auto reacher = playground.Make();
  const mjModel& model = *playground.task.scene().value()->models.physics;
  const Data data(mj_makeData(&model));
  const Eigen::AlignedBox3d fence(Eigen::Vector3d(-0.25, 0.17, 0.37),
                                  Eigen::Vector3d(0.15, 0.5, 0.63));
  constexpr std::array<std::pair<double, double>, 6> kDegrees = {
      {{50, 140}, {-120, -20}, {0, 135}, {-220, -150}, {-120, -70}, {180, 180}}};
  Random random(1);
  double fastest = 0;
  for (int seed = 0; seed < 10; ++seed) {
    ASSERT_OK(reacher->Reset(seed, 0));
    std::array<float, 5> action{};
    for (int step = 0; step < 150; ++step) {
      if (step % 50 == 0) std::ranges::generate(action, [&] { return random.Below(3) - 1; });
      const std::vector<double> before = reacher->Velocities();
      reacher->Step(action);
      for (size_t joint = 0; joint < kDegrees.size(); ++joint) {
        const double speed = reacher->Velocities()[joint];
        const double degrees = reacher->Positions()[joint] * 180 / std::numbers::pi;
        fastest = std::max(fastest, std::abs(speed));
        ASSERT_LT(std::abs(speed - before[joint]), 1.3 * 1.4 * 0.04);
        ASSERT_GT(degrees, kDegrees[joint].first - 0.5);
        ASSERT_LT(degrees, kDegrees[joint].second + 0.5);
      }
      std::ranges::copy(reacher->Positions(), data->qpos);
      mj_kinematics(&model, data.get());
      ASSERT_LT(fence.exteriorDistance(Eigen::Vector3d(data->site_xpos)), 0.03);
      ASSERT_FLOAT_EQ(reacher->Proprioception().at(0), reacher->Velocities()[0]);
    }
  }
  EXPECT_NEAR(fastest, 0.7, 0.03);
}

}  // namespace
}  // namespace deguv
