#include "learner/service.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace deguv {
namespace {

constexpr absl::Duration kLongestWait = absl::Milliseconds(250);
constexpr size_t kPieceBytes = 1 << 20;
constexpr uint32_t kMostLeases = 256;

grpc::Status OtherRun() { return {grpc::FAILED_PRECONDITION, "it is training another run"}; }

void Describe(const Snapshot& snapshot, proto::WeightsVersion& version) {
  version.set_epoch(snapshot.epoch);
  version.set_updates(snapshot.updates);
  version.set_frames(snapshot.frames);
}

}  // namespace

grpc::Status LearnerService::Join(grpc::ServerContext* /*context*/,
                                  const proto::JoinRequest* request, proto::JoinReply* reply) {
  if (request->protocol_version() != proto::PROTOCOL_VERSION) {
    return {grpc::FAILED_PRECONDITION, absl::StrCat("it speaks protocol ", proto::PROTOCOL_VERSION,
                                                    ", not ", request->protocol_version())};
  }
  *reply = parts_.welcome;
  return grpc::Status::OK;
}

grpc::Status LearnerService::Sync(grpc::ServerContext* /*context*/,
                                  const proto::SyncRequest* request, proto::SyncReply* reply) {
  if (request->run() != parts_.welcome.run()) return OtherRun();
  if (request->wanted() > kMostLeases)
    return {grpc::INVALID_ARGUMENT, "too many leases are wanted"};
  reply->set_finished(finished_);
  if (reply->finished()) return grpc::Status::OK;

  parts_.pacer.Renew(request->playing(), absl::Now());
  for (const uint64_t lease : request->abandoned()) parts_.pacer.Abandon(lease);
  const absl::Duration wait = request->playing().empty() ? kLongestWait : absl::ZeroDuration();
  for (const Lease& lease :
       parts_.pacer.Grant(static_cast<int>(request->wanted()), absl::Now(), wait)) {
    proto::Lease& granted = *reply->add_leases();
    granted.set_id(lease.id);
    granted.set_transitions(lease.transitions);
    granted.set_random_actions(lease.random_actions);
  }
  Describe(*parts_.acting.Newest(), *reply->mutable_newest());
  return grpc::Status::OK;
}

grpc::Status LearnerService::GetWeights(grpc::ServerContext* /*context*/,
                                        const proto::WeightsRequest* request,
                                        grpc::ServerWriter<proto::WeightsPiece>* stream) {
  if (request->run() != parts_.welcome.run()) return OtherRun();
  proto::WeightsPiece piece;
  if (finished_) {
    piece.set_finished(true);
    stream->Write(piece);
    return grpc::Status::OK;
  }
  const auto snapshot = request->purpose() == proto::WeightsRequest::ACTING
                            ? parts_.acting.Newest()
                            : parts_.evaluation.Take(kLongestWait);
  if (!snapshot) return grpc::Status::OK;
  Describe(*snapshot, *piece.mutable_version());
  for (size_t start = 0; start < snapshot->bytes.size(); start += kPieceBytes) {
    piece.set_data(std::string_view(snapshot->bytes).substr(start, kPieceBytes));
    if (!stream->Write(piece)) return grpc::Status::CANCELLED;
  }
  return grpc::Status::OK;
}

grpc::Status LearnerService::Report(grpc::ServerContext* /*context*/,
                                    const proto::Evaluation* evaluation,
                                    proto::ReportReply* /*reply*/) {
  if (evaluation->run() != parts_.welcome.run()) return OtherRun();
  const bool valid = std::ranges::equal(
      evaluation->modes(), parts_.modes,
      [](const proto::ModeScore& score, const std::string& mode) {
        return score.mode() == mode &&
               std::isfinite(score.mean_return() + score.return_std() + score.success());
      });
  if (!valid)
    return {grpc::INVALID_ARGUMENT, "a report needs finite scores for each of the task's modes"};
  if (!finished_) parts_.on_report(*evaluation);
  return grpc::Status::OK;
}

}  // namespace deguv
