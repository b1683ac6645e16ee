#include "learner/device_replay.h"

#include "tests/helpers.h"

namespace deguv {
namespace {

constexpr Layout kLayout{.image_size = 8, .action_size = 1, .state_size = 1};

// Its depths, states and actions all count up from `first`, and reward t is t + 1.
Episode Counting(int first, int transitions, bool terminal = false) {
  Episode episode = NoiseEpisode(kLayout, transitions, 1);
  for (size_t i = 0; i < episode.depth.size(); ++i) episode.depth[i] = first + i / kLayout.pixels();
  std::iota(episode.states.begin(), episode.states.end(), first);
  std::iota(episode.actions.begin(), episode.actions.end(), first);
  std::iota(episode.rewards.begin(), episode.rewards.end(), 1);
  episode.terminal = terminal;
  return episode;
}

DeviceReplay MakeReplay(ReplaySize size) {
  return {TestConfig("{frame_stack: 3, n_step: 3, discount: 0.5, batch_size: 4000}"), kLayout, size,
          at::kCPU};
}

Batch Sample(const DeviceReplay& replay) {
  return replay.Sample({1, at::scalar_tensor(0, at::kLong)});
}

TEST(DeviceReplayTest, ATimeLimitBootstrapsAndATerminalDoesNot) {
  DeviceReplay replay = MakeReplay({100, 100});
  replay.Add(Counting(0, 4));
  replay.Add(Counting(10, 4, /*terminal=*/true));
  const Batch batch = Sample(replay);
  const auto folded = [&](int action) {
    const auto row = (batch.action.flatten() == action).nonzero()[0].item<int64_t>();
    return std::tuple(batch.reward[row].item<float>(), batch.discount[row].item<float>(),
                      batch.next.state[row].item<float>());
  };
  EXPECT_EQ(folded(0), std::tuple(1 + 0.5 * 2 + 0.25 * 3, 0.125, 3));
  EXPECT_EQ(folded(2), std::tuple(3 + 0.5 * 4, 0.25, 4));
  EXPECT_EQ(folded(10), std::tuple(2.75, 0.125, 13));
  EXPECT_EQ(folded(11), std::tuple(4.5, 0, 14));
  EXPECT_EQ(folded(13), std::tuple(4, 0, 14));
}

TEST(DeviceReplayTest, TheAuthorsWindowsAreWholeAndEndAtTheTimeLimit) {
  DeviceReplay replay(TestConfig("{whole_windows: true, time_limit_ends: true, discount: 0.5}"),
                      kLayout, {100, 100}, at::kCPU);
  replay.Add(Counting(0, 4));
  const Batch batch = Sample(replay);
  EXPECT_EQ(replay.transitions(), 2);
  EXPECT_TRUE(batch.discount.equal(at::where(batch.action == 0, 0.125, 0.0)));
  const Observation after =
      replay.Observe(batch.rows, DeviceReplay::kAfterOneStep, {1, at::scalar_tensor(0, at::kLong)});
  EXPECT_TRUE(after.depth.amax({2, 3}).to(at::kFloat).equal(batch.action + 1));
}

TEST(DeviceReplayTest, StacksStayWithinTheirEpisodeAsTheRingsWrap) {
  DeviceReplay replay = MakeReplay({37, 41});
  Random random(1);
  for (int episode = 0; episode < 40; ++episode) {
    ASSERT_TRUE(replay.Add(Counting(100 * episode, 1 + random.Below(12))));
    const Batch batch = Sample(replay);
    EXPECT_TRUE(batch.now.state.equal(batch.action));
    const Tensor first = (batch.action / 100).floor() * 100;
    for (const Observation& seen : {batch.now, batch.next}) {
      const Tensor expected = at::maximum(first, seen.state + at::tensor({-2, -1, 0}));
      ASSERT_TRUE(seen.depth.amax({2, 3}).to(at::kFloat).equal(expected)) << episode;
    }
    // Every transition held is drawn, about equally often.
    const Tensor counts = std::get<2>(at::_unique2(batch.action, true, false, true));
    ASSERT_EQ(counts.numel(), replay.transitions());
    const double mean = 4000.0 / replay.transitions();
    EXPECT_LT((counts - mean).abs().max().item<double>(), 5 * std::sqrt(mean));
  }
  EXPECT_FALSE(replay.Add(Counting(0, 38)));
}

}  // namespace
}  // namespace deguv
