#include "replay/writer.h"

#include <algorithm>

#include "proto/replay.grpc.pb.h"

namespace deguv {
namespace {

constexpr size_t kLongestQueue = 16;

}  // namespace

ReplayWriter::ReplayWriter(uint64_t run, const std::vector<Peer>& shards)
    : run_(run), queues_(shards.size()), next_(writer_ % shards.size()) {
  for (size_t i = 0; i < shards.size(); ++i) {
    senders_.emplace_back([this, shard = shards[i], i](const std::stop_token& stop) {
      Send(shard, queues_[i], stop);
    });
  }
}

absl::Status ReplayWriter::Write(proto::Chunk chunk, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto has_room = [](const Queue& queue) { return queue.size() < kLongestQueue; };
  if (!changed_.wait(lock, stop,
                     [&] { return !status_.ok() || std::ranges::any_of(queues_, has_room); })) {
    return absl::CancelledError("stopped");
  }
  if (!status_.ok()) return status_;
  do {
    next_ = (next_ + 1) % queues_.size();
  } while (!has_room(queues_[next_]));
  chunk.set_run(run_);
  chunk.set_writer(writer_);
  chunk.set_sequence(++sequence_);
  queues_[next_].push_back(std::move(chunk));
  changed_.notify_all();
  return absl::OkStatus();
}

absl::Status ReplayWriter::Flush(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const bool settled = changed_.wait(lock, stop, [&] {
    return !status_.ok() ||
           std::ranges::all_of(queues_, [](const Queue& queue) { return queue.empty(); });
  });
  return settled ? status_ : absl::CancelledError("stopped");
}

absl::Status ReplayWriter::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void ReplayWriter::Send(const Peer& shard, Queue& queue, const std::stop_token& stop) {
  const auto stub = proto::Replay::NewStub(shard.channel());
  std::unique_lock lock(mutex_);
  while (status_.ok() && changed_.wait(lock, stop, [&] { return !queue.empty(); })) {
    // Adding to a deque leaves its elements where they are.
    std::vector<const proto::Chunk*> batch;
    for (const proto::Chunk& chunk : queue) batch.push_back(&chunk);
    lock.unlock();
    const absl::Status sent = shard.Call(
        [&](grpc::ClientContext& context) {
          proto::InsertReply reply;
          const auto stream = stub->Insert(&context, &reply);
          for (const proto::Chunk* chunk : batch) {
            if (!stream->Write(*chunk)) break;
          }
          stream->WritesDone();
          return stream->Finish();
        },
        stop);
    lock.lock();
    status_.Update(sent);
    queue.erase(queue.begin(), queue.begin() + std::ssize(batch));
    changed_.notify_all();
  }
}

}  // namespace deguv
