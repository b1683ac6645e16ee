#include "learner/pacer.h"

#include "tests/helpers.h"

namespace deguv {
namespace {

constexpr int kHorizon = 500;
constexpr absl::Time kStart = absl::UnixEpoch();
constexpr Pacer::Replay kReady = Pacer::Replay::kReady;

TEST(PacerTest, AnyNumberOfActorsKeepsTheRatioAndMeetsTheBudgetExactly) {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    Config config = TestConfig("frames: 9000");
    config.update_ratio = std::pow(10, random.Uniform(-2.5, 0.5));
    config.credit_window = 1 + random.Below(500);
    Pacer pacer(config, kHorizon, 1, {}, kReady);
    std::vector<Lease> playing;
    int64_t transitions = 0;
    for (int turn = 0; !pacer.BudgetSpent(); ++turn) {
      ASSERT_LT(turn, 1'000'000) << "stalled";
      std::ranges::copy(pacer.Grant(random.Below(64), kStart, {}), std::back_inserter(playing));
      if (!playing.empty() && random.Below(4) == 0) {
        const auto lease = playing.begin() + random.Below(static_cast<int>(playing.size()));
        if (random.Below(10) == 0) {
          pacer.Abandon(lease->id, false);
        } else {
          transitions += lease->transitions;
          pacer.Settle(std::array{lease->id}, 2 * transitions, transitions, kReady);
        }
        playing.erase(lease);
      }
      if (pacer.UpdateDue()) pacer.CountUpdate();
      const double due = 1000 + (pacer.counts().updates + 1) / config.update_ratio;
      ASSERT_LE(transitions, due + config.credit_window + 150);
    }
    EXPECT_EQ(pacer.counts().frames, 9000);
    EXPECT_EQ(pacer.counts().updates, static_cast<int64_t>(3500 * config.update_ratio));
  }
}

TEST(PacerTest, ALeaseLapsesUnlessRenewed) {
  Pacer pacer(TestConfig("frames: 120"), kHorizon, 1, {}, kReady);
  const std::vector<Lease> leases = pacer.Grant(5, kStart, {});
  ASSERT_EQ(leases.size(), 2);
  pacer.Renew(std::array{leases[0].id}, kStart + absl::Seconds(9));
  EXPECT_EQ(pacer.Grant(5, kStart + absl::Seconds(9), {}).size(), 0);
  EXPECT_EQ(pacer.Grant(5, kStart + absl::Seconds(11), {}).size(), 1);
}

TEST(PacerTest, EpisodesAreRandomAtFirstAndOccasionallyLong) {
  const std::vector<Lease> leases =
      Pacer(TestConfig("random_transitions: 100"), kHorizon, 1, {}, kReady).Grant(10, kStart, {});
  ASSERT_EQ(leases.size(), 10);
  EXPECT_TRUE(leases[3].random_actions);
  EXPECT_FALSE(leases[4].random_actions);
  EXPECT_EQ(leases[8].transitions, 30);
  EXPECT_EQ(leases[9].transitions, 150);
  EXPECT_NE(leases[0].id, Pacer(TestConfig(), kHorizon, 2, {}, kReady).Grant(1, kStart, {})[0].id);
}

TEST(PacerTest, FreeActorsNeverWaitAndTheRatioIsACeiling) {
  Pacer pacer(TestConfig("{frames: 1e5, free_running: true}"), kHorizon, 1, {}, kReady);
  EXPECT_EQ(pacer.Grant(256, kStart, {}).size(), 256);
  pacer.Settle({}, 2020, 1010, kReady);
  while (pacer.UpdateDue()) pacer.CountUpdate();
  EXPECT_EQ(pacer.counts().updates, 5);
  pacer.Settle({}, 100'000, 50'000, kReady);
  EXPECT_TRUE(pacer.BudgetSpent());
}

TEST(PacerTest, OwedUpdatesCannotStallARunWhoseReplayIsGone) {
  Pacer pacer(TestConfig(), kHorizon, 1, {.frames = 9000, .transitions = 4500},
              Pacer::Replay::kLoading);
  EXPECT_EQ(pacer.Grant(5, kStart, {}).size(), 0);
  pacer.Settle({}, 9000, 4500, Pacer::Replay::kEmpty);
  EXPECT_FALSE(pacer.UpdateDue());
  EXPECT_EQ(pacer.Grant(5, kStart, {}).size(), 1);
}

}  // namespace
}  // namespace deguv
