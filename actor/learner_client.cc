#include "actor/learner_client.h"

#include "absl/time/clock.h"
#include "common/status.h"
#include "proto/protocol.pb.h"

namespace deguv {
namespace {

constexpr absl::Duration kLeavingDeadline = absl::Seconds(1);
constexpr size_t kWeightsHeaderBytes = 1 << 20;
constexpr int kMostShards = 1024;

absl::Status TakeWeights(std::string_view bytes, const std::string& prefix, Policy& policy) {
  ASSIGN_OR_RETURN(const TensorFile file, ParseTensorFile(bytes));
  for (const auto& [name, tensor] : file.tensors) {
    if (!std::isfinite(tensor.sum().item<double>())) return Damaged(name, " is not finite");
  }
  return policy.Load(file.tensors, prefix);
}

}  // namespace

absl::StatusOr<LearnerClient> LearnerClient::Join(const WorkerOptions& options, bool evaluator,
                                                  const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const Address address, ParseAddress(options.learner, options.network));
  ASSIGN_OR_RETURN(Peer peer, Peer::Connect("learner", options.learner, options.network));
  LearnerClient client(std::move(peer), stop);
  client.worker_.set_id(options.id);
  client.worker_.set_evaluator(evaluator);
  ASSIGN_OR_RETURN(client.welcome_, client.Welcome());
  const proto::JoinReply& welcome = client.welcome_;
  for (const std::string& shard : options.direct ? welcome.shards() : welcome.advertised())
    client.shards_.push_back(LocateShard(shard, address));
  if (client.shards_.empty() || client.shards_.size() > kMostShards)
    return Refused("the learner named ", client.shards_.size(), " shards");
  ASSIGN_OR_RETURN(client.config_,
                   Within("the learner's configuration", ParseConfig(welcome.config())));
  ASSIGN_OR_RETURN(client.task_, FindTask(client.config_.task, welcome.task_files()));
  client.welcome_.clear_task_files();
  return client;
}

absl::StatusOr<proto::JoinReply> LearnerClient::Welcome() const {
  proto::JoinRequest request;
  request.set_protocol_version(proto::PROTOCOL_VERSION);
  *request.mutable_worker() = worker_;
  request.set_has_task_files(task_ != nullptr);
  proto::JoinReply reply;
  RETURN_IF_ERROR(peer_.Call(
      [&](grpc::ClientContext& context) { return stub_->Join(&context, request, &reply); }, stop_));
  return reply;
}

absl::StatusOr<bool> LearnerClient::Outdated() const {
  ASSIGN_OR_RETURN(const proto::JoinReply now, Welcome());
  ASSIGN_OR_RETURN(const Config config, ParseConfig(now.config()));
  return !std::ranges::equal(now.shards(), welcome_.shards()) ||
         !std::ranges::equal(now.advertised(), welcome_.advertised()) ||
         config.environments != config_.environments;
}

absl::StatusOr<proto::SyncReply> LearnerClient::Sync(proto::SyncRequest request) const {
  request.set_run(run());
  *request.mutable_worker() = worker_;
  proto::SyncReply reply;
  RETURN_IF_ERROR(peer_.Call(
      [&](grpc::ClientContext& context) { return stub_->Sync(&context, request, &reply); }, stop_));
  if (reply.finished()) return absl::CancelledError("the run has finished");
  if (std::ranges::count(reply.leases(), 0, &proto::Lease::transitions) > 0)
    return Refused("the learner granted an empty lease");
  return reply;
}

void LearnerClient::Leave(proto::SyncRequest request) const {
  request.set_run(run());
  *request.mutable_worker() = worker_;
  request.set_leaving(true);
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + kLeavingDeadline));
  proto::SyncReply ignored;
  stub_->Sync(&context, request, &ignored);
}

absl::StatusOr<std::optional<proto::WeightsVersion>> LearnerClient::LoadWeights(
    proto::WeightsRequest::Purpose purpose, Policy& policy, bool insist) const {
  proto::WeightsRequest request;
  request.set_run(run());
  request.set_purpose(purpose);
  request.set_worker(worker_.id());
  size_t most = kWeightsHeaderBytes;
  for (const Parameters& group : policy.groups()) most += group.flat().nbytes();
  proto::WeightsVersion version;
  std::string bytes;
  const absl::Status status = peer_.Call(
      [&](grpc::ClientContext& context) {
        bytes.clear();
        const auto stream = stub_->GetWeights(&context, request);
        for (proto::WeightsPiece piece; stream->Read(&piece); version = piece.version()) {
          if (bytes.size() + piece.data().size() <= most) {
            bytes += piece.data();
            continue;
          }
          context.TryCancel();
          stream->Finish();
          return grpc::Status(grpc::FAILED_PRECONDITION, "its weights are larger than the policy");
        }
        return stream->Finish();
      },
      stop_, {.while_busy = insist});
  if (absl::IsResourceExhausted(status) || (status.ok() && bytes.empty())) return std::nullopt;
  RETURN_IF_ERROR(status);
  const char* prefix = purpose == proto::WeightsRequest::ACTING ? "" : kEvaluationPrefix;
  RETURN_IF_ERROR(Within("the learner's weights", TakeWeights(bytes, prefix, policy)));
  return version;
}

absl::Status LearnerClient::Report(proto::Evaluation evaluation) const {
  evaluation.set_run(run());
  proto::ReportReply reply;
  return peer_.Call(
      [&](grpc::ClientContext& context) { return stub_->Report(&context, evaluation, &reply); },
      stop_);
}

}  // namespace deguv
