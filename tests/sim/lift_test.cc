#include "tests/sim/playing.h"

namespace deguv {
namespace {

std::unique_ptr<Environment> MakeLift(const Settings& settings = {}) {
  return Playground("robosuite/Lift", settings).Make();
}

TEST(LiftTest, ResetsCoverTheStatedRanges) {
  const auto lift = MakeLift();
  double widest = 0;
  double squares = 0;
  for (int seed = 0; seed < 400; ++seed) {
    ASSERT_OK(lift->Reset(seed, 0));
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
  const auto pose = MakeLift();
  const auto position = MakeLift({{"controller", "osc_position"}});
  ASSERT_OK(pose->Reset(1, 0));
  ASSERT_OK(position->Reset(1, 0));
  for (int step = 0; step < 5; ++step) {
    pose->Step(std::vector<float>{0.5, -1, 0.2, 0, 0, 0, 1});
    position->Step(
        std::vector<float>{0.5, -7, 0.2, 0.1});  // Clipped; only the last one's sign counts.
    EXPECT_NEAR(position->SummedCommands().at(0), std::min(1.0, 0.25 * (step + 1)), 1e-6);
  }
  EXPECT_EQ(pose->Positions(), position->Positions());
}

TEST(LiftTest, TurnShareScalesTurnsAlone) {
  const auto whole = MakeLift();
  const auto quarter = MakeLift({{"turn_share", "0.25"}});
  ASSERT_OK(whole->Reset(1, 0));
  ASSERT_OK(quarter->Reset(1, 0));
  whole->Step(std::vector<float>{0.5, -1, 0.2, 0.25, -0.125, 0.25, 1});
  quarter->Step(std::vector<float>{0.5, -1, 0.2, 1, -0.5, 1, 1});
  EXPECT_EQ(whole->Positions(), quarter->Positions());
}

TEST(LiftTest, ReportsDivergenceAndRecoversAtTheNextReset) {
  const auto lift = MakeLift();
  ASSERT_OK(lift->Reset(1, 0));
  EXPECT_TRUE(lift->Step(std::vector<float>(7, NAN)).diverged);
  ASSERT_OK(lift->Reset(1, 0));
  EXPECT_FALSE(lift->Step(std::vector<float>(7)).diverged);
}

// Lowers the open hand on the object at the origin, closes it and rises.
std::vector<Outcome> Grasp(Environment& lift, std::vector<double> start) {
  EXPECT_TRUE(lift.Reset(1, 0).ok());
  lift.SetPositions(start);
  std::vector<Outcome> outcomes;
  for (const auto& [steps, action] : std::vector<std::pair<int, std::vector<float>>>{
           {17, {0.47, 0, -1, -1}}, {8, {0, 0, 0, 1}}, {12, {0, 0, 1, 1}}}) {
    for (int i = 0; i < steps; ++i) outcomes.push_back(lift.Step(action));
  }
  return outcomes;
}

const std::vector<double> kRestingPanda = {0, 0.196, 0, -2.618, 0, 2.942, 0.785, 0.02, -0.02};
const Settings kHeldHand = {{"controller", "osc_position"}};

std::vector<double> WithCubesAt(const std::vector<double>& ys) {
  std::vector<double> positions = kRestingPanda;
  for (const double y : ys) positions.insert(positions.end(), {0, y, 0.825, 1, 0, 0, 0});
  return positions;
}

TEST(LiftTest, ItsTaskFileGivesTheSameRewards) {
  const auto built_in = Playground("robosuite/Lift", kHeldHand)
                            .Make({.placement = {{"cube_half_size", {0.02, 0.02, 0.02}}}});
  const auto from_file = Playground(DEGUV_EXAMPLES "/lift.yaml", kHeldHand).Make();
  const auto expected = Grasp(*built_in, WithCubesAt({0}));
  const auto outcomes = Grasp(*from_file, WithCubesAt({0}));
  EXPECT_EQ(expected.back().success, true);
  EXPECT_TRUE(std::ranges::any_of(
      expected, [](const Outcome& o) { return o.reward > 0.45 && o.reward < 1; }));
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(outcomes[i].reward, expected[i].reward, 1e-6) << i;
    EXPECT_EQ(outcomes[i].success, expected[i].success) << i;
  }
}

TEST(LiftRedTest, OnlyTheRedCubeCounts) {
  const auto lift = Playground("robosuite/LiftRed", kHeldHand).Make();
  EXPECT_EQ(Grasp(*lift, WithCubesAt({0, 0.1, -0.1})).back().success, true);
  EXPECT_EQ(Grasp(*lift, WithCubesAt({0.1, 0, -0.1})).back().success, false);
  EXPECT_GT(lift->Positions()[9 + 7 + 2], 0.84);  // It did lift the green one.
}

TEST(LiftRedTest, DepthCannotTellTheCubesApartAndColourAlwaysCan) {
  const Playground playground("robosuite/LiftRed", {{"image_size", "84"}});
  for (const std::string& mode : playground.task.modes) {
    const auto lift = playground.Make({.mode = mode});
    ASSERT_OK(lift->Reset(1, 4));
    std::array<Frame, 3> frames = {Frame(84), Frame(84), Frame(84)};
    for (int middle = 0; middle < 3; ++middle) {
      std::vector<double> ys = {0, 0.1, -0.1};
      std::swap(ys[0], ys[middle]);
      lift->SetPositions(WithCubesAt(ys));
      lift->Render(frames[middle]);
      const auto at = [&](int channel) {
        return frames[middle].colour[channel * 84 * 84 + 44 * 84 + 42];
      };
      EXPECT_GT(at(middle), 2 * std::max(at((middle + 1) % 3), at((middle + 2) % 3))) << mode;
      EXPECT_TRUE(frames[middle].depth == frames[0].depth);
    }
  }
}

TEST(LiftRedTest, TheRedCubeTakesEachPlaceAsOften) {
  const auto lift = Playground("robosuite/LiftRed").Make();
  std::array<int, 3> counts{};
  for (int seed = 0; seed < 600; ++seed) {
    ASSERT_OK(lift->Reset(seed, 0));
    ++counts.at(std::lround(lift->Positions()[10] / 0.1) + 1);
  }
  for (const int count : counts) EXPECT_NEAR(count, 200, 40);
}

}  // namespace
}  // namespace deguv
