#include "replay/shard.h"

#include <algorithm>
#include <cmath>

#include "absl/time/clock.h"
#include "common/console.h"
#include "common/status.h"
#include "proto/protocol.pb.h"
#include "replay/chunk.h"

namespace deguv {
namespace {

constexpr int64_t kBytesPerRead = 8 << 20;
constexpr size_t kChunksPerRead = 4096;
constexpr uint32_t kLargestDimension = 4096;
constexpr uint32_t kLongestHorizon = 1'000'000;
constexpr absl::Duration kProblemTerm = absl::Seconds(3);  // Longer than a writer's pause.

absl::Status CheckBinding(const proto::Binding& binding) {
  if (binding.protocol_version() != proto::PROTOCOL_VERSION) {
    return Refused("it speaks protocol ", proto::PROTOCOL_VERSION, ", not ",
                   binding.protocol_version());
  }
  const proto::Layout& layout = binding.layout();
  if (binding.run() == 0 || binding.capacity() == 0 || binding.capacity() > INT64_MAX ||
      binding.horizon() == 0 || binding.horizon() > kLongestHorizon || layout.image_size() == 0 ||
      std::max({layout.image_size(), layout.action_size(), layout.state_size()}) >
          kLargestDimension) {
    return Invalid("a binding needs a run, a capacity, a horizon up to ", kLongestHorizon,
                   " and sizes up to ", kLargestDimension);
  }
  return absl::OkStatus();
}

// Adds a reply for each entry, until their chunks fill a read.
void AddReplies(const Store::Entries& entries, bool drawn, double skip, Random& random,
                std::vector<proto::ReadReply>& replies) {
  int64_t bytes = 0;
  for (auto entry = entries.begin(); entry != entries.end() && bytes < kBytesPerRead; ++entry) {
    proto::ReadReply& reply = replies.emplace_back();
    reply.set_number(entry->through.chunks - 1);
    reply.set_drawn(drawn);
    *reply.mutable_through() = ToProto(entry->through);
    proto::ChunkSummary& summary = *reply.mutable_summary();
    summary.set_lease(entry->facts.lease);
    summary.set_policy_version(entry->facts.policy_version);
    summary.set_total_reward(entry->facts.total_reward);
    if (entry->facts.success) summary.set_success(*entry->facts.success);
    if (random.Uniform() < skip) continue;
    reply.set_chunk(ReadPayload(*entry));
    bytes += entry->bytes;
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Shard>> Shard::Open(const Path& folder, std::string run_name) {
  ASSIGN_OR_RETURN(File claim, ClaimFolder(folder));
  ASSIGN_OR_RETURN(Recovered found, RecoverSegments(folder));
  return std::unique_ptr<Shard>(
      new Shard(folder, std::move(run_name), std::move(claim), std::move(found)));
}

Shard::Shard(const Path& folder, std::string run_name, File claim, Recovered found)
    : folder_(folder),
      run_name_(std::move(run_name)),
      claim_(std::move(claim)),
      store_(folder, std::move(found.catalogue)),
      binding_(std::move(found.binding)) {}

absl::StatusOr<proto::ShardStatus> Shard::Bind(const proto::Binding& binding) {
  RETURN_IF_ERROR(CheckBinding(binding));
  if (!run_name_.empty() && binding.run_name() != run_name_)
    return absl::UnavailableError("it serves only the run named " + run_name_);
  std::unique_lock lock(mutex_);
  RETURN_IF_ERROR(CheckRun(binding.run()));
  if (binding_.has_layout() && FromProto(binding.layout()) != FromProto(binding_.layout()))
    return Refused("it holds chunks of other sizes");
  const absl::Status configured =
      store_.Configure(static_cast<int64_t>(binding.capacity()),
                       [binding](const Catalogue& all) { return SegmentHeader(binding, all); });
  const Store::Sums sums = store_.sums();  // Before any chunk can arrive.
  if (configured.ok()) {
    binding_ = binding;
    bound_ = true;
  }
  lock.unlock();
  RETURN_IF_ERROR(NoteDisk(configured));
  proto::ShardStatus status = Status();
  *status.mutable_lifetime() = ToProto(sums.lifetime);
  return status;
}

absl::Status Shard::Append(const proto::Chunk& chunk) {
  ASSIGN_OR_RETURN(const proto::Binding binding, BindingFor(chunk.run()));
  if (chunk.sequence() == 0) return Invalid("a chunk's sequence starts at 1");
  if (chunk.frames() > binding.horizon())
    return Invalid("a chunk has ", chunk.frames(), " frames, and the limit is ", binding.horizon());
  RETURN_IF_ERROR(CheckChunk(chunk, FromProto(binding.layout())));
  return NoteDisk(store_.Append(FactsOf(chunk), chunk.SerializeAsString()));
}

absl::StatusOr<std::vector<proto::ReadReply>> Shard::Read(const proto::ReadRequest& request,
                                                          std::chrono::milliseconds wait) {
  RETURN_IF_ERROR(BindingFor(request.run()).status());
  if (std::isnan(request.skip()) || request.skip() < 0 || request.skip() > 1)
    return Invalid("skip must be from 0 to 1");
  Random random(request.seed());
  const size_t draws = std::min<size_t>(request.draws(), kChunksPerRead);
  std::vector<proto::ReadReply> replies;
  AddReplies(store_.From(request.first(), kChunksPerRead, draws > 0 ? wait.zero() : wait),
             /*drawn=*/false, request.skip(), random, replies);
  AddReplies(store_.Draw(draws, random), /*drawn=*/true, /*skip=*/0, random, replies);
  *replies.emplace_back().mutable_status() = Status();
  return replies;
}

absl::Status Shard::Finish(uint64_t run) {
  RETURN_IF_ERROR(BindingFor(run).status());
  finished_ = true;
  return absl::OkStatus();
}

proto::ShardStatus Shard::Status() const {
  const Store::Sums sums = store_.sums();
  proto::ShardStatus status;
  status.set_protocol_version(proto::PROTOCOL_VERSION);
  *status.mutable_lifetime() = ToProto(sums.lifetime);
  *status.mutable_held() = ToProto(sums.held);
  const std::scoped_lock lock(mutex_);
  if (absl::Now() < problem_ends_) status.set_problem(problem_);
  return status;
}

absl::Status Shard::CheckRun(uint64_t run) const {
  if (binding_.run() == 0 || run == binding_.run()) return absl::OkStatus();
  return Refused(folder_.string(), " holds the replay of another run");
}

absl::StatusOr<proto::Binding> Shard::BindingFor(uint64_t run) const {
  const std::scoped_lock lock(mutex_);
  RETURN_IF_ERROR(CheckRun(run));
  if (!bound_) return absl::UnavailableError("no learner has connected to it yet");
  return binding_;
}

absl::Status Shard::NoteDisk(const absl::Status& status) {
  if (status.ok()) return status;
  const std::scoped_lock lock(mutex_);
  if (absl::Now() > problem_ends_) Log("storing nothing for now: ", status.message());
  problem_ = status.message();
  problem_ends_ = absl::Now() + kProblemTerm;
  return absl::UnavailableError(problem_);
}

}  // namespace deguv
