// The weights at each multiple of eval_every frames, which wait on disk until they are scored.
// Each is a checkpoint that holds only the weights that evaluation scores.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

#include "learner/broadcast.h"
#include "learner/checkpoint.h"

namespace deguv {

// Thread-safe.
class SnapshotQueue {
 public:
  SnapshotQueue(Path run_dir, const Config& config)
      : run_dir_(std::move(run_dir)), kept_share_(config.scored_share) {}

  // Takes up those that an earlier start left unscored.
  void Recover();
  // One that the disk has no room for waits in memory.
  void Add(const Checkpoint& snapshot);

  // The oldest that no other `live` worker has, waiting up to `wait` for one; or null.
  std::shared_ptr<const Snapshot> Take(uint64_t worker, const std::function<bool(uint64_t)>& live,
                                       absl::Duration wait);
  // Calls `record` if that one awaited its score. It is then kept only if ScoredSnapshots may need
  // it.
  void Settle(int64_t frames, const std::function<void()>& record);
  [[nodiscard]] bool empty() const;

 private:
  struct Entry {
    Snapshot snapshot;  // With no bytes if they are on disk.
    uint64_t worker = 0;
  };

  const Path run_dir_;
  const double kept_share_;
  mutable std::mutex mutex_;
  std::condition_variable added_;
  std::map<int64_t, Entry> entries_ ABSL_GUARDED_BY(mutex_);  // By frames.
};

// The snapshots in the last `share` of a run of so many frames, oldest first.
std::vector<Path> ScoredSnapshots(const Path& run_dir, double share, int64_t frames);

}  // namespace deguv
