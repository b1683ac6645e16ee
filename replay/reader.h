// The learner's end of the replay: follows every shard, and decodes in the background.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "common/frame.h"
#include "common/rpc.h"
#include "replay/totals.h"

namespace deguv {

struct Arrival {
  std::optional<Episode> episode;  // Absent if the chunk was damaged.
  uint64_t lease = 0;
  int64_t policy_version = 0;
  bool is_new = false;  // False for what the shard held before this reader began.
  Totals lifetime;      // Over all shards, up to this chunk. Never below the reader's `initial`.
};

// Thread-safe.
class ReplayReader {
 public:
  // Binds each shard to the run, with an equal share of the capacity.
  static absl::StatusOr<std::unique_ptr<ReplayReader>> Start(const std::vector<Peer>& shards,
                                                             uint64_t run, const Layout& layout,
                                                             int64_t capacity,
                                                             const std::stop_token& stop);

  // What the shards had ever acknowledged, at the start.
  [[nodiscard]] const Totals& initial() const { return initial_; }
  // Whether all that they held then has been taken.
  [[nodiscard]] bool CaughtUp() const;

  // What has arrived, after waiting up to `wait` for something.
  absl::StatusOr<std::deque<Arrival>> Take(absl::Duration wait, const std::stop_token& stop);

 private:
  explicit ReplayReader(const Layout& layout) : layout_(layout) {}

  absl::Status Follow(const Peer& shard, uint64_t run, const proto::ShardStatus& start,
                      const std::stop_token& stop);
  [[nodiscard]] Arrival Decode(const proto::ReadReply& reply, const Peer& shard) const;

  const Layout layout_;
  Totals initial_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Arrival> arrivals_ ABSL_GUARDED_BY(mutex_);
  Totals lifetime_ ABSL_GUARDED_BY(mutex_);
  int shards_behind_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> followers_;
};

}  // namespace deguv
