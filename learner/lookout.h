// Watches the cluster for the learner: keeps its status and its metrics, and says why it waits.
#pragma once

#include <deque>
#include <mutex>

#include "learner/checkpoint.h"
#include "learner/roster.h"
#include "proto/learner.pb.h"
#include "replay/reader.h"

namespace deguv {

// status() may be called from any thread; the others only from one.
class Lookout {
 public:
  struct Sight {
    proto::RunStatus::Phase phase;
    Progress progress;
    int64_t resident;   // Transitions in the learner's memory.
    double policy_lag;  // NaN before the first episode.
    Roster::Headcount workers;
    std::vector<ShardView> shards;
  };

  Lookout(const Config& config, absl::Duration patience);

  void RecordWait(absl::Duration waited);
  void RecordLoaded(int transitions) { loaded_ += transitions; }

  // Call about once a second. Fails once no shard could store for longer than the patience.
  absl::Status Look(const Sight& sight);

  [[nodiscard]] proto::RunStatus status() const;

 private:
  struct Moment {
    absl::Time time;
    Progress progress;
    absl::Duration waited;
    int64_t loaded;
  };

  void Export(const Sight& sight, const proto::RunStatus& status) const;

  const int batch_size_;
  const absl::Duration patience_;
  absl::Duration waited_;
  int64_t loaded_ = 0;
  std::string cause_ = "loading";  // Of a wait now.
  std::deque<Moment> history_;
  absl::Time next_mention_;
  std::optional<absl::Time> give_up_;
  mutable std::mutex mutex_;
  proto::RunStatus status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace deguv
