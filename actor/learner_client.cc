#include "actor/learner_client.h"

#include "common/status.h"

namespace deguv {
namespace {

absl::Status Finished() { return absl::CancelledError("the run has finished"); }

}  // namespace

absl::StatusOr<LearnerClient> LearnerClient::Join(const std::string& address, bool insecure,
                                                  const std::stop_token& stop) {
  ASSIGN_OR_RETURN(Peer peer, Peer::Connect("learner", address, insecure));
  LearnerClient client(std::move(peer), stop);
  proto::JoinRequest request;
  request.set_protocol_version(proto::PROTOCOL_VERSION);
  proto::JoinReply reply;
  RETURN_IF_ERROR(client.peer_.Call(
      [&](grpc::ClientContext& context) { return client.stub_->Join(&context, request, &reply); },
      stop));
  client.run_ = reply.run();
  client.shards_ = {reply.shards().begin(), reply.shards().end()};
  if (client.shards_.empty()) return Refused("the learner named no shard");
  ASSIGN_OR_RETURN(client.config_,
                   Within("the learner's configuration", ParseConfig(reply.config())));
  ASSIGN_OR_RETURN(client.task_, FindTask(client.config_.task));
  return client;
}

absl::StatusOr<proto::SyncReply> LearnerClient::Sync(proto::SyncRequest request) const {
  request.set_run(run_);
  proto::SyncReply reply;
  RETURN_IF_ERROR(peer_.Call(
      [&](grpc::ClientContext& context) { return stub_->Sync(&context, request, &reply); }, stop_));
  if (reply.finished()) return Finished();
  return reply;
}

absl::StatusOr<std::optional<proto::WeightsVersion>> LearnerClient::LoadWeights(
    proto::WeightsRequest::Purpose purpose, Policy& policy) const {
  proto::WeightsRequest request;
  request.set_run(run_);
  request.set_purpose(purpose);
  proto::WeightsPiece piece;
  std::string bytes;
  RETURN_IF_ERROR(peer_.Call(
      [&](grpc::ClientContext& context) {
        bytes.clear();
        const auto stream = stub_->GetWeights(&context, request);
        for (proto::WeightsPiece next; stream->Read(&next); piece = std::move(next))
          bytes += next.data();
        return stream->Finish();
      },
      stop_));
  if (piece.finished()) return Finished();
  if (bytes.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const TensorFile file, Within("the learner's weights", ParseTensorFile(bytes)));
  RETURN_IF_ERROR(Within("the learner's weights", policy.Load(file.tensors)));
  return piece.version();
}

absl::Status LearnerClient::Report(proto::Evaluation evaluation) const {
  evaluation.set_run(run_);
  proto::ReportReply reply;
  return peer_.Call(
      [&](grpc::ClientContext& context) { return stub_->Report(&context, evaluation, &reply); },
      stop_);
}

}  // namespace deguv
