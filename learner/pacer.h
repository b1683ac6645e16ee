// Keeps updates and transitions in the configured ratio, by leasing credit to actors.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/time/time.h"
#include "common/config.h"

namespace deguv {

// How far a run has come. Only acknowledged experience counts.
struct Counts {
  int64_t frames = 0, transitions = 0, updates = 0;
};

struct Lease {
  uint64_t id;
  int transitions;
  bool random_actions;
};

// The time limit, in decisions, of training episode number `episode`.
int EpisodeLength(const Config& config, int horizon, int64_t episode);

// Thread-safe.
class Pacer {
 public:
  static constexpr absl::Duration kLeaseTerm = absl::Seconds(10);

  // Lease ids differ from those of any other epoch.
  Pacer(Config config, int horizon, uint64_t epoch, const Counts& counts);

  // Grants as many as `wanted` whole episodes, waiting up to `wait` for the first.
  std::vector<Lease> Grant(int wanted, absl::Time now, absl::Duration wait = absl::ZeroDuration());
  void Renew(std::span<const uint64_t> leases, absl::Time now);
  // Frees the credit of a lease that will bring nothing.
  void Abandon(uint64_t lease);

  // Takes note of an episode that a shard acknowledged, and of the run's totals with it.
  void Settle(uint64_t lease, int64_t frames, int64_t transitions);
  void CountUpdate();

  [[nodiscard]] Counts counts() const;
  [[nodiscard]] bool UpdateEarned() const;
  // Whether the frames are all collected, and the updates that they earn all made.
  [[nodiscard]] bool BudgetSpent() const;

 private:
  struct Held {
    int transitions;
    absl::Time deadline;
  };

  // Counts leased transitions as if they had arrived.
  [[nodiscard]] int64_t Promised() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return counts_.transitions + leased_;
  }
  // The most transitions that one more lease may have; 0 if none may be granted.
  [[nodiscard]] int64_t Room() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Release(uint64_t lease) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Config config_;
  const int horizon_;
  const uint64_t first_id_;
  mutable std::mutex mutex_;
  std::condition_variable room_made_;
  Counts counts_ ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, Held> held_ ABSL_GUARDED_BY(mutex_);
  int64_t leased_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t granted_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace deguv
