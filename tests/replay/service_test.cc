#include <set>

#include "tests/replay/served_shards.h"

namespace deguv {
namespace {

class ReplayServiceTest : public ServedShardsTest {
 protected:
  // Until the run has this many transitions. None may come twice.
  Delivery Collect(ReplayReader& reader, int64_t transitions) {
    Delivery last;
    const auto take = [&](const Arrival& arrival) {
      ASSERT_TRUE(arrival.news && arrival.episode);
      EXPECT_TRUE(leases.insert(arrival.news->lease()).second);
      EXPECT_EQ(arrival.episode->depth, NoiseEpisode(kLayout, 10, arrival.news->lease()).depth);
    };
    Drain(reader, take, [&](const Delivery& delivery) {
      last = delivery;
      return delivery.caught_up && delivery.total.transitions >= transitions;
    });
    return last;
  }

  std::set<uint64_t> leases;
};

TEST_F(ReplayServiceTest, EveryChunkArrivesOnceEvenThroughAShardsRestart) {
  const auto reader = Follow();
  ReplayWriter writer(kRun, 1, peers);
  for (uint64_t i = 1; i <= 60; ++i) {
    writer.Write(TestChunk(i));
    if (i % 20 == 0) Collect(*reader, 5 * static_cast<int64_t>(i));
    if (i == 20) shards[0] = {};
    if (i == 40) Restart(0);
  }
  ASSERT_OK(writer.Flush(absl::Seconds(30)));
  EXPECT_EQ(Collect(*reader, 600).total.transitions, 600);
  EXPECT_EQ(leases.size(), 60);

  int old = 0;
  Drain(
      *Follow(), [&](const Arrival& arrival) { old += arrival.episode && !arrival.news ? 1 : 0; },
      [](const Delivery& delivery) { return delivery.caught_up && delivery.total.frames == 1200; });
  EXPECT_EQ(old, 60);
}

TEST_F(ReplayServiceTest, AShardThatComesBackEmptyIsUsedAgainAndItsLossCounted) {
  const auto reader = Follow();
  ReplayWriter writer(kRun, 1, {peers[0]});
  for (uint64_t i = 1; i <= 5; ++i) writer.Write(TestChunk(i));
  ASSERT_OK(writer.Flush(absl::Seconds(30)));
  Collect(*reader, 50);
  shards[0] = {};
  std::filesystem::remove_all(folder / "0");
  Restart(0);
  for (uint64_t i = 6; i <= 12; ++i) writer.Write(TestChunk(i));
  EXPECT_EQ(Collect(*reader, 120).lost.transitions, 50);
  EXPECT_EQ(leases.size(), 12);
}

TEST_F(ReplayServiceTest, AWriterOfAnotherRunIsToldSo) {
  const auto reader = Follow();
  Collect(*reader, 0);
  ReplayWriter writer(kRun + 1, 1, peers);
  writer.Write(TestChunk(1));
  EXPECT_THAT(writer.Flush(absl::Seconds(30)), FailsSaying("another run"));
}

}  // namespace
}  // namespace deguv
