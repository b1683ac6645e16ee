#include "replay/writer.h"

#include <algorithm>

#include "proto/replay.grpc.pb.h"

namespace deguv {
namespace {

constexpr size_t kLongestQueue = 16;
constexpr size_t kBatchBytes = 8 << 20;

bool Idle(const proto::InsertRequest& batch) { return batch.chunks().empty(); }

}  // namespace

ReplayWriter::ReplayWriter(uint64_t run, uint64_t writer, const std::vector<Peer>& shards)
    : run_(run), writer_(writer), batches_(shards.size()), turn_(writer % shards.size()) {
  AcknowledgedTransitions();  // So that it shows as zero.
  for (size_t i = 0; i < shards.size(); ++i) {
    senders_.emplace_back([this, shard = shards[i], i](const std::stop_token& stop) {
      Send(shard, batches_[i], stop);
    });
  }
}

void ReplayWriter::Write(proto::Chunk chunk) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(chunk));
  Dispatch();
}

bool ReplayWriter::congested() const {
  const std::scoped_lock lock(mutex_);
  return waiting_.size() >= kLongestQueue;
}

absl::Status ReplayWriter::Flush(absl::Duration wait, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const bool settled = changed_.wait_for(lock, stop, absl::ToChronoNanoseconds(wait), [&] {
    return !status_.ok() || std::ranges::all_of(batches_, Idle);
  });
  return settled ? status_ : absl::UnavailableError("some episodes have reached no shard");
}

absl::Status ReplayWriter::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void ReplayWriter::Dispatch() {
  for (size_t i = 0; i < batches_.size() && !waiting_.empty(); ++i) {
    turn_ = (turn_ + 1) % batches_.size();
    proto::InsertRequest& batch = batches_[turn_];
    if (!Idle(batch)) continue;
    size_t bytes = waiting_.front().ByteSizeLong();
    do {
      proto::Chunk& chunk = *batch.add_chunks() = std::move(waiting_.front());
      waiting_.pop_front();
      chunk.set_run(run_);
      chunk.set_writer(writer_);
      chunk.set_sequence(++sequence_);
    } while (!waiting_.empty() && (bytes += waiting_.front().ByteSizeLong()) < kBatchBytes);
  }
  changed_.notify_all();
}

void ReplayWriter::Send(const Peer& shard, proto::InsertRequest& batch,
                        const std::stop_token& stop) {
  const auto stub = proto::Replay::NewStub(shard.channel());
  std::unique_lock lock(mutex_);
  while (status_.ok() && changed_.wait(lock, stop, [&] { return !Idle(batch); })) {
    lock.unlock();
    proto::InsertReply reply;
    const absl::Status sent = shard.Call(
        [&](grpc::ClientContext& context) { return stub->Insert(&context, batch, &reply); }, stop,
        {.patience = absl::InfiniteDuration()});
    for (const proto::Chunk& chunk : batch.chunks()) {
      if (sent.ok()) AcknowledgedTransitions().Increment(chunk.rewards_size());
    }
    lock.lock();
    status_.Update(sent);
    batch = {};
    Dispatch();
  }
}

prometheus::Counter& AcknowledgedTransitions() {
  static auto& counter = Counter("actor_acknowledged_transitions_total",
                                 "Transitions safely in a shard; flat while none can be reached");
  return counter;
}

}  // namespace deguv
