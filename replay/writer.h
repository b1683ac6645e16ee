// The actor's end of the replay: spreads chunks over the shards, in the background.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "common/random.h"
#include "common/rpc.h"
#include "proto/replay.pb.h"

namespace deguv {

// Thread-safe. Destroying it drops what has not been acknowledged.
class ReplayWriter {
 public:
  ReplayWriter(uint64_t run, const std::vector<Peer>& shards);

  // Names the chunk and queues it for the next shard with room, waiting while none has any.
  // Fails once a shard has refused a chunk or stayed out of reach.
  absl::Status Write(proto::Chunk chunk, const std::stop_token& stop);

  // Waits until every chunk is acknowledged.
  absl::Status Flush(const std::stop_token& stop);

  [[nodiscard]] absl::Status status() const;

 private:
  using Queue = std::deque<proto::Chunk>;  // Chunks stay until they are acknowledged.

  void Send(const Peer& shard, Queue& queue, const std::stop_token& stop);

  const uint64_t run_;
  const uint64_t writer_ = UniqueId();
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Queue> queues_ ABSL_GUARDED_BY(mutex_);
  size_t next_ ABSL_GUARDED_BY(mutex_);
  uint64_t sequence_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> senders_;
};

}  // namespace deguv
