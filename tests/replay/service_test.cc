#include "replay/service.h"

#include <map>

#include "replay/reader.h"
#include "replay/writer.h"
#include "tests/replay/chunks.h"

namespace deguv {
namespace {

class ReplayServiceTest : public testing::Test {
 protected:
  ReplayServiceTest() {
    for (const char* name : {"a", "b", "c"}) {
      servers.push_back(ServeShard(folder / name, "127.0.0.1:0", false).value());
      peers.push_back(Peer::Connect("shard", servers.back()->address(), false).value());
    }
  }
  std::unique_ptr<ReplayReader> Follow() {
    return ReplayReader::Start(peers, kRun, kLayout, 10'000, {}).value();
  }

  // By lease. None may come twice.
  static std::map<uint64_t, Arrival> Collect(ReplayReader& reader, size_t count) {
    std::map<uint64_t, Arrival> arrivals;
    for (int wait = 0; wait < 1000 && arrivals.size() < count; ++wait) {
      const auto taken = reader.Take(absl::Milliseconds(20), {}).value();
      for (const Arrival& arrival : taken)
        EXPECT_TRUE(arrivals.emplace(arrival.lease, arrival).second);
    }
    EXPECT_EQ(arrivals.size(), count);
    return arrivals;
  }

  ScratchFolder folder;
  std::vector<std::unique_ptr<Server>> servers;
  std::vector<Peer> peers;
};

TEST_F(ReplayServiceTest, EveryChunkArrivesOnceEvenThroughAShardsRestart) {
  const auto reader = Follow();
  ReplayWriter writer(kRun, peers);
  const std::string address = servers[0]->address();
  for (uint64_t i = 1; i <= 60; ++i) {
    ASSERT_OK(writer.Write(TestChunk(i), {}));
    if (i == 20) servers.erase(servers.begin());
    if (i == 40) servers.push_back(ServeShard(folder / "a", address, false).value());
  }
  ASSERT_OK(writer.Flush({}));
  int64_t transitions = 0;
  for (const auto& [lease, arrival] : Collect(*reader, 60)) {
    EXPECT_EQ(arrival.episode.value_or(Episode()).depth, NoiseEpisode(kLayout, 10, lease).depth);
    EXPECT_TRUE(arrival.is_new);
    transitions = std::max(transitions, arrival.lifetime.transitions);
  }
  EXPECT_EQ(transitions, 600);

  const auto resumed = Follow();
  EXPECT_EQ(resumed->initial().frames, 1200);
  EXPECT_FALSE(resumed->CaughtUp());
  for (const auto& [lease, arrival] : Collect(*resumed, 60)) EXPECT_FALSE(arrival.is_new);
  EXPECT_TRUE(resumed->CaughtUp());
}

TEST_F(ReplayServiceTest, AWriterOfAnotherRunIsToldSo) {
  const auto reader = Follow();
  ReplayWriter writer(kRun + 1, peers);
  ASSERT_OK(writer.Write(TestChunk(1), {}));
  EXPECT_THAT(writer.Flush({}), FailsSaying("another run"));
}

}  // namespace
}  // namespace deguv
