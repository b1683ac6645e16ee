// The actor's end of the replay: spreads chunks over the shards, in the background.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "common/metrics.h"
#include "common/rpc.h"
#include "proto/replay.pb.h"

namespace deguv {

// Chunks go in turn to the shards that are not busy with earlier ones. A shard that fails may have
// stored its batch, so that batch waits for it alone while the others take the rest.
//
// Thread-safe. Destroying it drops what has not been acknowledged.
class ReplayWriter {
 public:
  // `writer` names this incarnation in its chunks.
  ReplayWriter(uint64_t run, uint64_t writer, const std::vector<Peer>& shards);

  // Never waits. Hold back new episodes while the writer is congested.
  void Write(proto::Chunk chunk);
  [[nodiscard]] bool congested() const;

  // Waits up to `wait` for every chunk to be acknowledged.
  absl::Status Flush(absl::Duration wait, const std::stop_token& stop = {});

  // Fails once a shard has refused a chunk.
  [[nodiscard]] absl::Status status() const;

 private:
  void Dispatch() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Send(const Peer& shard, proto::InsertRequest& batch, const std::stop_token& stop);

  const uint64_t run_, writer_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<proto::Chunk> waiting_ ABSL_GUARDED_BY(mutex_);
  // By shard. Only its sender changes one that is not empty.
  std::vector<proto::InsertRequest> batches_ ABSL_GUARDED_BY(mutex_);
  size_t turn_ ABSL_GUARDED_BY(mutex_);
  uint64_t sequence_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> senders_;
};

// Over all of this process's writers.
prometheus::Counter& AcknowledgedTransitions();

}  // namespace deguv
