// Real shards on loopback, for the tests of what talks to them.
#pragma once

#include "replay/reader.h"
#include "replay/service.h"
#include "replay/writer.h"
#include "tests/replay/chunks.h"

namespace deguv {

class ServedShardsTest : public testing::Test {
 protected:
  ServedShardsTest() {
    for (size_t i = 0; i < shards.size(); ++i) {
      shards[i] = ServeShard(folder / absl::StrCat(i), kFreeLoopbackPort).value();
      peers.push_back(Peer::Connect("shard", shards[i].server->address(), {}).value());
    }
  }

  void Restart(int i) {
    shards[i] = ServeShard(folder / absl::StrCat(i), peers[i].address()).value();
  }

  [[nodiscard]] std::unique_ptr<ReplayReader> Follow(int64_t resident = INT64_MAX) const {
    return std::make_unique<ReplayReader>(peers, ReaderOptions{.run = kRun,
                                                               .layout = kLayout,
                                                               .horizon = 100,
                                                               .shard_capacity = 100'000,
                                                               .resident = resident});
  }

  // Gives `take` each arrival, until a delivery is `enough`.
  static void Drain(ReplayReader& reader, const auto& take, const auto& enough) {
    for (int wait = 0; wait < 20'000; ++wait) {
      const Delivery delivery = reader.Take(absl::Milliseconds(2), {}).value();
      for (const Arrival& arrival : delivery.arrivals) take(arrival);
      if (enough(delivery)) return;
    }
    FAIL() << "too little arrived";
  }

  ScratchFolder folder;
  std::array<ServedShard, 3> shards;
  std::vector<Peer> peers;
};

}  // namespace deguv
