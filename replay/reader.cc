#include "replay/reader.h"

#include "common/console.h"
#include "common/status.h"
#include "common/stop.h"
#include "proto/protocol.pb.h"
#include "proto/replay.grpc.pb.h"
#include "replay/chunk.h"

namespace deguv {
namespace {

constexpr int64_t kLargestQueueBytes = 128 << 20;
constexpr int64_t kArrivalBytes = 1 << 10;
constexpr std::chrono::seconds kRollCall(10);  // How long the first shard waits for the others.
constexpr absl::Duration kPauseAfterFailure = absl::Milliseconds(250);

absl::Status Unwrap(const std::string& bytes, const ReaderOptions& options, Arrival& arrival) {
  proto::Chunk chunk;
  if (bytes.empty() || !chunk.ParseFromString(bytes)) return Damaged("it is damaged on disk");
  if (chunk.run() != options.run || std::cmp_greater(chunk.frames(), options.horizon))
    return Invalid("it does not belong to this run");
  if (options.decode) {
    ASSIGN_OR_RETURN(arrival.episode, DecodeChunk(chunk, options.layout));
  } else {
    arrival.encoded = std::move(chunk);
  }
  return absl::OkStatus();
}

}  // namespace

ReplayReader::ReplayReader(const std::vector<Peer>& shards, const ReaderOptions& options)
    : options_(options),
      ledger_(shards.size(), options.total, options.lost),
      random_(options.seed) {
  for (const Peer& shard : shards)
    links_.push_back({{.address = shard.address(), .problem = "it has not answered yet"}});
  for (size_t i = 0; i < shards.size(); ++i) {
    followers_.emplace_back(
        [this, shard = shards[i], i](const std::stop_token& stop) { Follow(shard, i, stop); });
  }
}

absl::StatusOr<Delivery> ReplayReader::Take(absl::Duration wait, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (wait > absl::ZeroDuration()) {
    changed_.wait_for(lock, stop, absl::ToChronoNanoseconds(wait), [&] {
      return !arrivals_.empty() || !status_.ok() || CaughtUp() != caught_up_;
    });
  }
  RETURN_IF_ERROR(status_);
  if (std::exchange(queued_bytes_, 0) >= kLargestQueueBytes) changed_.notify_all();
  caught_up_ = CaughtUp();
  return Delivery{std::exchange(arrivals_, {}), ledger_.total(), ledger_.lost(), caught_up_};
}

void ReplayReader::Rotate(double transitions) {
  const std::scoped_lock lock(mutex_);
  Totals reachable;
  int64_t draws = 0;
  for (const Link& link : links_) {
    if (link.up) reachable = reachable + link.held;
    draws += link.draws;
  }
  if (Skip() == 0 || reachable.chunks == 0) return;
  // Every chunk is as likely as any other, and so, whatever their lengths, is every transition.
  const double mean_length = static_cast<double>(reachable.transitions) / reachable.chunks;
  if (draws * mean_length > options_.resident) return;
  owed_ += transitions;
  const auto due = static_cast<int64_t>(owed_ / mean_length);
  owed_ -= due * mean_length;
  for (int64_t i = 0; i < due; ++i) {
    auto place = static_cast<int64_t>(random_.Uniform() * reachable.chunks);
    for (Link& link : links_) {
      if (link.up) place -= link.held.chunks;
      if (place >= 0) continue;
      ++link.draws;
      break;
    }
  }
}

std::vector<ShardView> ReplayReader::shards() const {
  const std::scoped_lock lock(mutex_);
  return {links_.begin(), links_.end()};
}

bool ReplayReader::Dismiss() {
  const std::scoped_lock lock(mutex_);
  dismissing_ = true;
  changed_.notify_all();
  return std::ranges::all_of(links_, &Link::dismissed);
}

void ReplayReader::Follow(const Peer& shard, size_t index, const std::stop_token& stop) {
  const auto dismissing = [&] {
    const std::scoped_lock lock(mutex_);
    return dismissing_;
  };
  const auto finish = [&](grpc::ClientContext& context) {
    proto::FinishRequest request;
    request.set_run(options_.run);
    proto::FinishReply reply;
    return proto::Replay::NewStub(shard.channel())->Finish(&context, request, &reply);
  };
  bool met = false;
  do {
    absl::Status status = Bind(shard, index, stop);
    met |= status.ok();
    while (status.ok() && !dismissing()) status = ReadOnce(shard, index, stop);
    if (status.ok()) status = shard.Call(finish, stop, Once(index));

    const std::scoped_lock lock(mutex_);
    links_[index].dismissed = status.ok();
    if (!met && !caught_up_) status_.Update(status);
    changed_.notify_all();
    if (status.ok()) return;
  } while (Sleep(kPauseAfterFailure, stop));
}

absl::Status ReplayReader::Bind(const Peer& shard, size_t index, const std::stop_token& stop) {
  proto::Binding binding;
  binding.set_protocol_version(proto::PROTOCOL_VERSION);
  binding.set_run(options_.run);
  binding.set_run_name(options_.run_name);
  *binding.mutable_layout() = ToProto(options_.layout);
  binding.set_horizon(options_.horizon);
  binding.set_capacity(options_.shard_capacity);
  proto::ShardStatus answer;
  RETURN_IF_ERROR(shard.Call(
      [&](grpc::ClientContext& context) {
        grpc::Status status =
            proto::Replay::NewStub(shard.channel())->Bind(&context, binding, &answer);
        if (!status.ok() || answer.protocol_version() == proto::PROTOCOL_VERSION) return status;
        return grpc::Status(grpc::FAILED_PRECONDITION, "it is an older version of deguv");
      },
      stop, {.patience = absl::InfiniteDuration(), .on_failure = Once(index).on_failure}));

  std::unique_lock lock(mutex_);
  if (const Totals lost = ledger_.Meet(index, FromProto(answer.lifetime())); lost.transitions > 0) {
    Log("the replay lacks ", lost.transitions,
        " transitions that it had acknowledged; going on without them");
  }
  Link& link = links_[index];
  link.up = true;
  link.problem.clear();
  link.held = FromProto(answer.held());
  link.next = std::min(link.next, ledger_.counted(index).chunks);
  link.behind = link.held.chunks > 0;
  changed_.notify_all();
  // The chance of taking a chunk depends on what all of them hold.
  changed_.wait_for(lock, stop, kRollCall,
                    [&] { return begun_ || ledger_.met() == std::ssize(links_); });
  if (!std::exchange(begun_, true) && ledger_.met() < std::ssize(links_))
    Log("starting without the shards that have not answered; they may join at any time");
  changed_.notify_all();
  return absl::OkStatus();
}

absl::Status ReplayReader::ReadOnce(const Peer& shard, size_t index, const std::stop_token& stop) {
  proto::ReadRequest request;
  request.set_run(options_.run);
  std::unique_lock lock(mutex_);
  Link& link = links_[index];
  request.set_first(link.next);
  request.set_skip(Skip());
  request.set_draws(link.draws);
  request.set_seed(random_.Below(INT32_MAX));
  lock.unlock();

  std::vector<proto::ReadReply> replies;
  RETURN_IF_ERROR(shard.Call(
      [&](grpc::ClientContext& context) {
        const auto stream = proto::Replay::NewStub(shard.channel())->Read(&context, request);
        for (proto::ReadReply reply; stream->Read(&reply);) replies.push_back(std::move(reply));
        return stream->Finish();
      },
      stop, Once(index)));
  for (const proto::ReadReply& reply : replies) {
    if (!reply.has_status()) Accept(reply, index, stop);
  }

  lock.lock();
  if (!replies.empty()) {
    link.held = FromProto(replies.back().status().held());
    link.problem = replies.back().status().problem();
  }
  const bool advanced = std::cmp_not_equal(link.next, request.first());
  if (!advanced || link.next >= ledger_.counted(index).chunks) link.behind = false;
  changed_.notify_all();
  return absl::OkStatus();
}

void ReplayReader::Accept(const proto::ReadReply& reply, size_t index,
                          const std::stop_token& stop) {
  Arrival arrival;
  const absl::Status unwrapped =
      reply.has_chunk() ? Unwrap(reply.chunk(), options_, arrival) : absl::OkStatus();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] { return queued_bytes_ < kLargestQueueBytes || dismissing_; });
  Link& link = links_[index];
  if (!unwrapped.ok())
    Log("skipped chunk ", reply.number(), " of the shard at ", link.address, ": ",
        unwrapped.message());
  if (reply.drawn()) {
    link.draws = std::max<int64_t>(0, link.draws - 1);
  } else {
    link.next = static_cast<int64_t>(reply.number()) + 1;
    if (ledger_.Count(index, FromProto(reply.through()))) arrival.news = reply.summary();
  }
  if (dismissing_ || (!arrival.news && !reply.has_chunk())) return;
  queued_bytes_ += kArrivalBytes + (arrival.episode ? 5 * std::ssize(arrival.episode->depth)
                                                    : std::ssize(reply.chunk()));
  arrivals_.push_back(std::move(arrival));
  changed_.notify_all();
}

Retry ReplayReader::Once(size_t index) {
  const auto mark_down = [this, index](const std::string& reason) {
    const std::scoped_lock lock(mutex_);
    Link& link = links_[index];
    if (std::exchange(link.up, false) && !dismissing_) {
      Log("lost the replay shard at ", link.address, " with its ", link.held.transitions,
          " transitions; going on with those that are in memory until it is back");
    }
    link.problem = reason;
    link.behind = false;
    link.draws = 0;
  };
  return {.patience = absl::ZeroDuration(), .on_failure = mark_down};
}

double ReplayReader::Skip() const {
  int64_t held = 0;
  for (const Link& link : links_) held += link.held.transitions;
  return held > options_.resident ? 1 - static_cast<double>(options_.resident) / held : 0;
}

bool ReplayReader::CaughtUp() const {
  return caught_up_ || (begun_ && std::ranges::none_of(links_, &Link::behind));
}

}  // namespace deguv
