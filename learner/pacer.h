// Keeps updates and transitions in the configured ratio, by leasing credit to actors.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "absl/base/thread_annotations.h"
#include "learner/credit.h"

namespace deguv {

// Thread-safe.
class Pacer final : public Credit {
 public:
  static constexpr absl::Duration kLeaseTerm = absl::Seconds(10);

  // The state of the learner's own replay. Nothing is granted while it loads. While it is empty no
  // update can be made, so some episode is always in play.
  enum class Replay : uint8_t { kLoading, kEmpty, kReady };

  // Lease ids differ from those of any other epoch.
  Pacer(Config config, int horizon, uint64_t epoch, const Counts& counts, Replay replay);

  std::vector<Lease> Grant(int wanted, absl::Time now, absl::Duration wait) override;
  void Renew(std::span<const uint64_t> leases, absl::Time now) override;
  void Abandon(uint64_t lease, bool diverged) override;

  // Takes note of episodes that shards acknowledged, and of the run's totals with them.
  void Settle(std::span<const uint64_t> leases, int64_t frames, int64_t transitions, Replay replay);
  void CountUpdate();

  [[nodiscard]] Counts counts() const;
  [[nodiscard]] bool UpdateDue() const;
  // Whether the frames are all collected, and the updates that are owed for them all made.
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
  void Expire(absl::Time now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Config config_;
  const int horizon_;
  const uint64_t first_id_;
  mutable std::mutex mutex_;
  std::condition_variable room_made_;
  Counts counts_ ABSL_GUARDED_BY(mutex_);
  Replay replay_ ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, Held> held_ ABSL_GUARDED_BY(mutex_);
  absl::Time next_expiry_ ABSL_GUARDED_BY(mutex_);
  int64_t leased_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t granted_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace deguv
