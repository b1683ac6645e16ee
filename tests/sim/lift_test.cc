#include <set>

#include "sim/robosuite/modes.h"
#include "sim/tasks.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

std::unique_ptr<Environment> MakeLift(const EnvironmentOptions& options,
                                      const std::string& yaml = "preset: paper") {
  return FindTask("robosuite/Lift").value()->make(TestConfig(yaml), options).value();
}

struct Played {
  std::vector<float> rewards;
  std::vector<double> positions;
  Frame frame{40};
};

Played Play(Environment& lift, uint64_t seed, int scene, bool render_always = false) {
  Played played;
  Random random(seed);
  lift.Reset(seed, scene);
  for (int step = 0; step < 6; ++step) {
    if (render_always) lift.Render(played.frame);
    std::vector<float> action(7);
    for (float& value : action) value = static_cast<float>(random.Uniform(-1, 1));
    played.rewards.push_back(lift.Step(action).reward);
  }
  played.positions = lift.Positions();
  lift.Render(played.frame);
  return played;
}

TEST(LiftTest, ModesChangeThePictureAndNothingElse) {
  const Played train = Play(*MakeLift({}), 5, 0);
  std::set<std::vector<uint8_t>> pictures = {train.frame.colour};
  for (const char* mode : {"easy", "medium", "hard"}) {
    for (int scene = 0; scene < kScenesPerMode; ++scene) {
      const Played other = Play(*MakeLift({.mode = mode}), 5, scene);
      EXPECT_EQ(other.rewards, train.rewards);
      EXPECT_EQ(other.positions, train.positions);
      EXPECT_EQ(other.frame.depth, train.frame.depth);
      EXPECT_EQ(other.frame.geoms, train.frame.geoms);
      EXPECT_TRUE(pictures.insert(other.frame.colour).second) << mode << scene;
    }
  }
}

TEST(LiftTest, ASeedGivesOnePictureWhateverWasDrawnBefore) {
  for (const std::string& mode : robosuite::ModeNames()) {
    const auto used = MakeLift({.mode = mode});
    Play(*used, 1, 3, /*render_always=*/true);
    const Played again = Play(*used, 2, 4, /*render_always=*/true);
    const Played fresh = Play(*MakeLift({.mode = mode}), 2, 4);
    EXPECT_EQ(again.positions, fresh.positions) << mode;
    EXPECT_EQ(again.frame.colour, fresh.frame.colour) << mode;
  }
}

TEST(LiftTest, NoTextureServesTwoModesOrBothSets) {
  std::set<std::string> used = {"ceramic.png", "light-gray-floor-tile.png",
                                "light-gray-plaster.png", "red-wood.png"};
  for (const char* mode : {"easy", "medium", "hard"}) {
    for (const Appearances set : {Appearances::kTest, Appearances::kValidation}) {
      for (const std::string& file : robosuite::TexturePool(mode, set))
        EXPECT_TRUE(used.insert(file).second) << file;
      ASSERT_NE(MakeLift({.mode = mode, .appearances = set}), nullptr);
    }
  }
}

TEST(LiftTest, ResetsCoverTheStatedRanges) {
  const auto lift = MakeLift({});
  double widest = 0;
  double squares = 0;
  for (int seed = 0; seed < 400; ++seed) {
    lift->Reset(seed, 0);
    const std::vector<double> q = lift->Positions();
    squares += q[0] * q[0];
    widest = std::max({widest, std::abs(q[9]), std::abs(q[10])});
    EXPECT_NEAR(q[11], 0.831, 0.001);
    EXPECT_NEAR(std::hypot(q[12], q[15]), 1, 1e-9);
  }
  EXPECT_NEAR(std::sqrt(squares / 400), 0.02, 0.002);
  EXPECT_NEAR(widest, 0.0295, 0.0005);
}

TEST(LiftTest, PositionControlIsPoseControlWithoutTurns) {
  const auto pose = MakeLift({});
  const auto position = MakeLift({}, "controller: osc_position");
  pose->Reset(1, 0);
  position->Reset(1, 0);
  for (int step = 0; step < 5; ++step) {
    pose->Step(std::vector<float>{0.5, -1, 0.2, 0, 0, 0, 1});
    position->Step(
        std::vector<float>{0.5, -7, 0.2, 0.1});  // Clipped; only the last one's sign counts.
    EXPECT_NEAR(position->SummedCommands().at(0), std::min(1.0, 0.25 * (step + 1)), 1e-6);
  }
  EXPECT_EQ(pose->Positions(), position->Positions());
}

TEST(LiftTest, ReportsDivergenceAndRecoversAtTheNextReset) {
  const auto lift = MakeLift({});
  lift->Reset(1, 0);
  EXPECT_TRUE(lift->Step(std::vector<float>(7, NAN)).diverged);
  lift->Reset(1, 0);
  EXPECT_FALSE(lift->Step(std::vector<float>(7)).diverged);
}

}  // namespace
}  // namespace deguv
