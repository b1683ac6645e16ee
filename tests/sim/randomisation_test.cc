#include <set>
#include <thread>

#include "tests/sim/playing.h"

namespace deguv {
namespace {

TEST(RandomisationTest, EachOptionChangesTrainingAloneAndRepeatsWithTheSeed) {
  const Playground plain("robosuite/Lift");
  const auto usual = plain.Play(*plain.Make({.training = true}), 7);
  for (const char* key : {"depth_noise", "camera_shift", "camera_turn", "camera_zoom", "latency",
                          "dynamics_spread"}) {
    SCOPED_TRACE(key);
    const bool physical = key == std::string("latency") || key == std::string("dynamics_spread");
    const Playground varied("robosuite/Lift",
                            {{key, key == std::string("camera_zoom") ? "10" : "0.2"}});
    EXPECT_TRUE(varied.Play(*varied.Make(), 7).frame.depth == usual.frame.depth);
    const auto training = varied.Make({.training = true});
    const auto first = varied.Play(*training, 7);
    EXPECT_FALSE(first.frame.depth == usual.frame.depth && first.positions == usual.positions);
    EXPECT_EQ(first.positions != usual.positions, physical);
    varied.Play(*training, 8);
    const auto again = varied.Play(*training, 7);
    EXPECT_EQ(again.positions, first.positions);
    EXPECT_TRUE(again.frame.depth == first.frame.depth);
  }
}

TEST(RandomisationTest, LatencyDelaysActionsByUpToItsSetting) {
  const auto cartpole =
      Playground("dmc/cartpole-balance", {{"latency", "0.03"}}).Make({.training = true});
  std::set<int> delays;  // In steps of 0.01 s.
  for (int seed = 0; seed < 40; ++seed) {
    ASSERT_OK(cartpole->Reset(seed, 0));
    cartpole->SetPositions(std::array{0.0, 0.0});
    int delay = 0;
    while (cartpole->Step(std::array{1.0F}), cartpole->Positions()[0] == 0) ++delay;
    delays.insert(delay);
  }
  EXPECT_THAT(delays, testing::ElementsAre(0, 1, 2, 3));
}

TEST(RealTimeTest, TheWorldKeepsToTheClockAndDoesNotWait) {
  using namespace std::chrono_literals;
  const auto travel = [](const char* real_time, std::chrono::milliseconds thinking) {
    const auto cartpole = Playground("dmc/cartpole-balance", {{"real_time", real_time}}).Make();
    EXPECT_TRUE(cartpole->Reset(1, 0).ok());
    cartpole->SetPositions(std::array{0.0, 0.0});
    const auto began = std::chrono::steady_clock::now();
    for (int step = 0; step < 5; ++step) cartpole->Step(std::array{0.1F});
    const auto took = std::chrono::steady_clock::now() - began;
    std::this_thread::sleep_for(thinking);
    cartpole->Step(std::array{0.0F});
    return std::pair(cartpole->Positions()[0], took);
  };
  const auto [moved, took] = travel("true", 200ms);
  EXPECT_GE(took, 40ms);
  EXPECT_GT(moved, 10 * travel("false", 200ms).first);
  EXPECT_THAT(MakeConfig({{"real_time", "true"}, {"environments", "2"}}),
              FailsSaying("one environment"));
}

}  // namespace
}  // namespace deguv
