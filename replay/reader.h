// The learner's end of the replay: follows every shard, and decodes in the background.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "common/frame.h"
#include "common/random.h"
#include "common/rpc.h"
#include "proto/replay.pb.h"
#include "replay/ledger.h"

namespace deguv {

struct Arrival {
  std::optional<proto::ChunkSummary> news;  // Present the first time that the run counts a chunk.
  std::optional<Episode> episode;           // Absent if the chunk is skipped or damaged.
  std::optional<proto::Chunk> encoded;      // In its place, for a reader that does not decode.
};

struct Delivery {
  std::deque<Arrival> arrivals;
  Totals total, lost;  // The run's, up to these arrivals.
  // Whether the shards have had their time to answer, and all that they held then is delivered.
  bool caught_up = false;
};

struct ShardView {
  std::string address;
  bool up = false;
  Totals held;          // When it last answered.
  std::string problem;  // Why it is down, or cannot store.
};

struct ReaderOptions {
  uint64_t run;
  std::string run_name;
  Layout layout;
  int horizon;
  int64_t shard_capacity;
  // Transitions that the learner has room for. Once the shards hold more, it gets a sample: each
  // chunk with the chance resident / held, and then what Rotate asks for.
  int64_t resident = INT64_MAX;
  bool decode = true;
  uint64_t seed = 0;
  Totals total, lost;  // As the run's checkpoint remembers them.
};

// Goes on without a shard that is away, and takes it back when it returns. Thread-safe.
class ReplayReader {
 public:
  ReplayReader(const std::vector<Peer>& shards, const ReaderOptions& options);

  // What has arrived, after waiting up to `wait` for something. Fails if a shard refuses the run
  // when first met.
  absl::StatusOr<Delivery> Take(absl::Duration wait, const std::stop_token& stop);

  // Asks for about this many transitions more, drawn uniformly from all the shards that are up.
  // Does nothing while the learner has room for everything, or too many draws are on their way.
  void Rotate(double transitions);

  [[nodiscard]] std::vector<ShardView> shards() const;

  // Tells each shard, from now on, that the run is over. True once all have heard.
  bool Dismiss();

 private:
  struct Link : ShardView {
    int64_t next = 0;   // The number of the chunk to read.
    int64_t draws = 0;  // Asked for, and not yet received.
    bool behind = false, dismissed = false;
  };

  void Follow(const Peer& shard, size_t index, const std::stop_token& stop);
  absl::Status Bind(const Peer& shard, size_t index, const std::stop_token& stop);
  absl::Status ReadOnce(const Peer& shard, size_t index, const std::stop_token& stop);
  void Accept(const proto::ReadReply& reply, size_t index, const std::stop_token& stop);
  // One attempt, whose failure marks the shard as down.
  Retry Once(size_t index);
  [[nodiscard]] double Skip() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  [[nodiscard]] bool CaughtUp() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const ReaderOptions options_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Link> links_ ABSL_GUARDED_BY(mutex_);
  Ledger ledger_ ABSL_GUARDED_BY(mutex_);
  Random random_ ABSL_GUARDED_BY(mutex_);
  std::deque<Arrival> arrivals_ ABSL_GUARDED_BY(mutex_);
  int64_t queued_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  double owed_ ABSL_GUARDED_BY(mutex_) = 0;  // Transitions of rotation, too few for a draw.
  bool begun_ ABSL_GUARDED_BY(mutex_) = false;
  bool caught_up_ ABSL_GUARDED_BY(mutex_) = false;
  bool dismissing_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> followers_;
};

}  // namespace deguv
