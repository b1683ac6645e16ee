// The store, the credit and the broadcast, from many threads at once and under ThreadSanitizer.

#include <atomic>
#include <thread>

#include "common/background.h"
#include "learner/broadcast.h"
#include "learner/pacer.h"
#include "learner/roster.h"
#include "replay/store.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

void InParallel(int threads, const auto& work) {
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (int i = 0; i < threads; ++i) workers.emplace_back(work, i);
}

TEST(RaceTest, TheStoreKeepsEachChunkOnceWhileItIsReadAndEvicted) {
  constexpr int kWriters = 4, kChunks = 100;
  const ScratchFolder folder;
  Store store(folder.path(), {});
  const auto configure = [&] { return store.Configure(500, [](const Catalogue&) { return "h"; }); };
  ASSERT_OK(configure());
  const auto payload = [](const ChunkFacts& f) { return absl::StrCat(f.writer, "/", f.sequence); };
  // Two threads send each writer's chunks, as a retry that overtakes its first attempt would.
  InParallel(2 * kWriters + 2, [&](uint64_t thread) {
    Random random(thread);
    for (uint64_t sequence = 1; sequence <= kChunks; ++sequence) {
      if (thread >= 2) {
        const ChunkFacts facts{.writer = thread / 2, .sequence = sequence, .transitions = 10};
        ASSERT_OK(store.Append(facts, payload(facts)));
        ASSERT_OK(store.Commit());
        continue;
      }
      ASSERT_OK(configure());
      const uint64_t next = store.sums().lifetime.chunks;
      for (const auto& entry :
           thread == 0 ? store.From(next, 5, std::chrono::milliseconds(2)) : store.Draw(5, random))
        EXPECT_EQ(ReadPayload(entry), payload(entry.facts));
    }
  });
  EXPECT_EQ(store.sums().lifetime.chunks, kWriters * kChunks);
  EXPECT_EQ(store.sums().held.transitions, 500);
}

TEST(RaceTest, CreditMeetsTheBudgetExactly) {
  const Config config{
      .frames = 8000, .credit_window = 50, .episode_frames = 10, .random_transitions = 100};
  Pacer pacer(config, 500, 1, {}, Pacer::Replay::kEmpty);
  Roster roster;
  std::mutex arrivals;
  int64_t transitions = 0;
  InParallel(7, [&](int thread) {
    Random random(thread);
    while (!pacer.BudgetSpent()) {
      if (thread == 0) {
        if (pacer.UpdateDue()) pacer.CountUpdate();
        ASSERT_LE(roster.Count(absl::UnixEpoch()).actors, 6);
        continue;
      }
      roster.Note(thread, Roster::Doing::kPlaying, absl::UnixEpoch());
      for (const Lease& lease : pacer.Grant(2, absl::UnixEpoch(), absl::Milliseconds(1))) {
        pacer.Renew(std::array{lease.id}, absl::UnixEpoch());
        if (random.Below(5) == 0) {
          pacer.Abandon(lease.id, false);
          continue;
        }
        const std::scoped_lock lock(arrivals);
        transitions += lease.transitions;
        pacer.Settle(std::array{lease.id}, 2 * transitions, transitions, Pacer::Replay::kReady);
      }
    }
  });
  EXPECT_EQ(pacer.counts().frames, 8000);
  EXPECT_EQ(pacer.counts().updates, (4000 - 100) / 2);
}

TEST(RaceTest, ReadersSeeWholeWeightsInOrder) {
  constexpr int kVersions = 2000;
  Broadcast acting;
  Background sender;
  InParallel(5, [&](int thread) {
    for (int version = 1; thread == 0 && version <= kVersions; ++version) {
      sender.Submit([&, version] {
        acting.Publish({.updates = version, .bytes = std::string(version, 'w')});
        return absl::OkStatus();
      });
      if (version % 10 == 0) sender.Finish().IgnoreError();
    }
    for (int64_t seen = 0; seen < kVersions; std::this_thread::yield()) {
      const auto newest = acting.Newest();
      if (!newest) continue;
      ASSERT_GE(newest->updates, std::exchange(seen, newest->updates));
      ASSERT_EQ(newest->bytes, std::string(seen, 'w'));
    }
  });
}

}  // namespace
}  // namespace deguv
