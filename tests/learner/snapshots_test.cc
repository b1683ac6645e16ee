#include "learner/snapshots.h"

#include "tests/helpers.h"

namespace deguv {
namespace {

class SnapshotsTest : public testing::Test {
 protected:
  void Add(int64_t frames) {
    queue.Add({config, {.frames = frames, .updates = frames / 2}, {{"w", at::ones(1)}}});
  }
  // 0 for none.
  int64_t Take(SnapshotQueue& from, uint64_t worker) const {
    const auto snapshot = from.Take(
        worker, [&](uint64_t other) { return live.contains(other); }, absl::ZeroDuration());
    return snapshot ? ParseCheckpoint(snapshot->bytes)->progress.frames : 0;
  }

  ScratchFolder folder;
  Config config = TestConfig("scored_share: 0.3");
  SnapshotQueue queue{folder.path(), config};
  std::set<uint64_t> live = {1, 2, 3};
};

TEST_F(SnapshotsTest, EachGoesToOneEvaluatorUntilThatOneGoesQuiet) {
  for (const int frames : {100, 20}) Add(frames);
  EXPECT_EQ(Take(queue, 1), 20);
  EXPECT_EQ(Take(queue, 2), 100);
  EXPECT_EQ(Take(queue, 3), 0);
  EXPECT_EQ(Take(queue, 2), 100);  // As a retry asks again.
  live.erase(1);
  EXPECT_EQ(Take(queue, 3), 20);

  int records = 0;
  for (const int frames : {20, 20, 7}) queue.Settle(frames, [&] { ++records; });
  EXPECT_EQ(records, 1);
  EXPECT_FALSE(queue.empty());
}

TEST_F(SnapshotsTest, ARestartFindsThoseWithNoScoreAndPassesOverADamagedOne) {
  for (const int frames : {10, 20, 30}) Add(frames);
  queue.Settle(10, [] {});
  std::ofstream(folder / "snapshots/queued/20.safetensors") << "x";
  SnapshotQueue restarted(folder.path(), config);
  restarted.Recover();
  EXPECT_EQ(Take(restarted, 1), 30);
  EXPECT_EQ(Take(restarted, 2), 0);
}

TEST_F(SnapshotsTest, OneThatCannotBeWrittenIsStillScored) {
  std::ofstream(folder / "snapshots") << "not a folder";
  Add(10);
  EXPECT_EQ(Take(queue, 1), 10);
}

TEST_F(SnapshotsTest, OnlyTheLastShareIsKept) {
  for (int frames = 10; frames <= 100; frames += 10) {
    Add(frames);
    if (frames < 100) queue.Settle(frames, [] {});
  }
  EXPECT_THAT(
      ScoredSnapshots(folder.path(), 0.3, 100),
      testing::ElementsAre(folder / "snapshots/80.safetensors", folder / "snapshots/90.safetensors",
                           folder / "snapshots/queued/100.safetensors"));
  EXPECT_FALSE(exists(folder / "snapshots/60.safetensors"));
}

}  // namespace
}  // namespace deguv
