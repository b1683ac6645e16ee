#include "replay/reader.h"

#include "common/console.h"
#include "common/status.h"
#include "proto/replay.grpc.pb.h"
#include "replay/chunk.h"

namespace deguv {
namespace {

constexpr size_t kLongestQueue = 32;

}  // namespace

absl::StatusOr<std::unique_ptr<ReplayReader>> ReplayReader::Start(const std::vector<Peer>& shards,
                                                                  uint64_t run,
                                                                  const Layout& layout,
                                                                  int64_t capacity,
                                                                  const std::stop_token& stop) {
  proto::Binding binding;
  binding.set_run(run);
  *binding.mutable_layout() = ToProto(layout);
  binding.set_capacity((capacity + shards.size() - 1) / shards.size());
  std::unique_ptr<ReplayReader> reader(new ReplayReader(layout));
  std::vector<proto::ShardStatus> starts;
  for (const Peer& shard : shards) {
    proto::ShardStatus& start = starts.emplace_back();
    RETURN_IF_ERROR(shard.Call(
        [&](grpc::ClientContext& context) {
          return proto::Replay::NewStub(shard.channel())->Bind(&context, binding, &start);
        },
        stop));
    reader->initial_ = reader->initial_ + Totals::From(start.lifetime());
    if (start.held().chunks() > 0) ++reader->shards_behind_;
  }
  reader->lifetime_ = reader->initial_;
  for (size_t i = 0; i < shards.size(); ++i) {
    reader->followers_.emplace_back([&self = *reader, run, shard = shards[i],
                                     start = starts[i]](const std::stop_token& own_stop) {
      const absl::Status status = self.Follow(shard, run, start, own_stop);
      const std::scoped_lock lock(self.mutex_);
      self.status_.Update(status);
      self.changed_.notify_all();
    });
  }
  return reader;
}

bool ReplayReader::CaughtUp() const {
  const std::scoped_lock lock(mutex_);
  return shards_behind_ == 0 && (arrivals_.empty() || arrivals_.front().is_new);
}

absl::StatusOr<std::deque<Arrival>> ReplayReader::Take(absl::Duration wait,
                                                       const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (wait > absl::ZeroDuration()) {
    changed_.wait_for(lock, stop, absl::ToChronoNanoseconds(wait),
                      [&] { return !arrivals_.empty() || !status_.ok(); });
  }
  RETURN_IF_ERROR(status_);
  if (!arrivals_.empty()) changed_.notify_all();
  return std::exchange(arrivals_, {});
}

absl::Status ReplayReader::Follow(const Peer& shard, uint64_t run, const proto::ShardStatus& start,
                                  const std::stop_token& stop) {
  const auto stub = proto::Replay::NewStub(shard.channel());
  Totals counted = Totals::From(start.lifetime());
  bool behind = start.held().chunks() > 0;
  proto::ReadRequest request;
  request.set_run(run);
  while (!stop.stop_requested()) {
    std::vector<proto::ReadReply> replies;
    RETURN_IF_ERROR(shard.Call(
        [&](grpc::ClientContext& context) {
          replies.clear();
          const auto stream = stub->Read(&context, request);
          for (proto::ReadReply reply; stream->Read(&reply);) replies.push_back(std::move(reply));
          return stream->Finish();
        },
        stop));
    for (const proto::ReadReply& reply : replies) {
      request.set_first(reply.number() + 1);
      Arrival arrival = Decode(reply, shard);
      std::unique_lock lock(mutex_);
      if (!changed_.wait(lock, stop, [&] { return arrivals_.size() < kLongestQueue; })) break;
      const Totals through = Totals::From(reply.through());
      arrival.is_new = through.chunks > counted.chunks;
      if (arrival.is_new) lifetime_ = lifetime_ + (through - std::exchange(counted, through));
      arrival.lifetime = lifetime_;
      arrivals_.push_back(std::move(arrival));
      if (through.chunks >= counted.chunks && std::exchange(behind, false)) --shards_behind_;
      changed_.notify_all();
    }
    if (replies.empty() && std::exchange(behind, false)) {  // Its newest chunks were lost.
      const std::scoped_lock lock(mutex_);
      --shards_behind_;
    }
  }
  return absl::OkStatus();
}

Arrival ReplayReader::Decode(const proto::ReadReply& reply, const Peer& shard) const {
  proto::Chunk chunk;
  absl::StatusOr<Episode> episode = Damaged("it is damaged on disk");
  if (!reply.chunk().empty() && chunk.ParseFromString(reply.chunk()))
    episode = DecodeChunk(chunk, layout_);
  Arrival arrival{.lease = chunk.lease(),
                  .policy_version = static_cast<int64_t>(chunk.policy_version())};
  if (episode.ok()) {
    arrival.episode = *std::move(episode);
  } else {
    Log("skipped chunk ", reply.number(), " of the ", shard.name(), ": ",
        episode.status().message());
  }
  return arrival;
}

}  // namespace deguv
