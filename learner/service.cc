#include "learner/service.h"

#include <algorithm>
#include <cmath>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/metrics.h"
#include "proto/protocol.pb.h"

namespace deguv {
namespace {

constexpr absl::Duration kLongestWait = absl::Milliseconds(250);
constexpr size_t kPieceBytes = 1 << 20;
constexpr int64_t kMostLeases = 256;
// Pauses hold all actors together to about 2,000 calls a second, within the term of a lease.
constexpr absl::Duration kPausePerWorker = absl::Microseconds(500);
constexpr absl::Duration kShortestPause = absl::Milliseconds(50);
constexpr absl::Duration kLongestPause = absl::Seconds(4);

bool IsShare(double value) { return value >= 0 && value <= 1; }

grpc::Status Nameless() { return {grpc::INVALID_ARGUMENT, "a worker needs an id"}; }

Roster::Doing Occupation(const proto::Worker& worker, bool playing) {
  if (worker.evaluator()) return Roster::Doing::kEvaluating;
  return playing ? Roster::Doing::kPlaying : Roster::Doing::kWaiting;
}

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
  if (request->worker().id() == 0) return Nameless();
  parts_.roster.Note(request->worker().id(), Occupation(request->worker(), false), absl::Now());
  *reply = parts_.welcome;
  if (!request->has_task_files()) reply->set_task_files(parts_.task_files);
  return grpc::Status::OK;
}

grpc::Status LearnerService::Sync(grpc::ServerContext* /*context*/,
                                  const proto::SyncRequest* request, proto::SyncReply* reply) {
  if (request->run() != parts_.welcome.run()) return OtherRun();
  const proto::Worker& worker = request->worker();
  if (worker.id() == 0) return Nameless();
  if (std::max<int64_t>({request->wanted(), request->playing_size(), request->diverged_size()}) >
      kMostLeases)
    return {grpc::INVALID_ARGUMENT, absl::StrCat("an actor has at most ", kMostLeases, " leases")};

  for (const uint64_t lease : request->diverged()) parts_.credit.Abandon(lease, /*diverged=*/true);
  reply->set_finished(worker.evaluator() ? finished_ : actors_dismissed_);
  if (reply->finished() || request->leaving()) {
    for (const uint64_t lease : request->playing())
      parts_.credit.Abandon(lease, /*diverged=*/false);
    parts_.roster.Remove(worker.id());
    return grpc::Status::OK;
  }
  Grant(*request, *reply);
  const bool playing = !request->playing().empty() || !reply->leases().empty();
  parts_.roster.Note(worker.id(), Occupation(worker, playing), absl::Now());
  // After the grant, so that a lease never comes with older weights than it was meant for.
  Describe(*parts_.acting.Newest(), *reply->mutable_newest());
  return grpc::Status::OK;
}

void LearnerService::Grant(const proto::SyncRequest& request, proto::SyncReply& reply) {
  parts_.credit.Renew(request.playing(), absl::Now());
  const bool waits = request.playing().empty() && request.wanted() > 0 && waiters_.try_acquire();
  for (const Lease& lease : parts_.credit.Grant(static_cast<int>(request.wanted()), absl::Now(),
                                                waits ? kLongestWait : absl::ZeroDuration())) {
    proto::Lease& granted = *reply.add_leases();
    granted.set_id(lease.id);
    granted.set_transitions(lease.transitions);
    granted.set_random_actions(lease.random_actions);
  }
  if (waits) waiters_.release();
  const bool idle = request.playing().empty() && reply.leases().empty();
  if (idle && waits) return;
  reply.set_pause_milliseconds(
      absl::ToInt64Milliseconds(std::clamp(parts_.roster.size() * kPausePerWorker,
                                           idle ? kLongestWait : kShortestPause, kLongestPause)));
}

grpc::Status LearnerService::GetWeights(grpc::ServerContext* /*context*/,
                                        const proto::WeightsRequest* request,
                                        grpc::ServerWriter<proto::WeightsPiece>* stream) {
  if (request->run() != parts_.welcome.run()) return OtherRun();
  if (!proto::WeightsRequest::Purpose_IsValid(request->purpose()))
    return {grpc::INVALID_ARGUMENT, "the weights' purpose is unknown"};
  const bool acting = request->purpose() == proto::WeightsRequest::ACTING;
  auto& slots = acting ? transfers_ : evaluators_;
  if (!slots.try_acquire()) return {grpc::RESOURCE_EXHAUSTED, "it is sending weights to others"};
  const absl::Cleanup release = [&] { slots.release(); };
  const auto snapshot =
      acting ? parts_.acting.Newest() : parts_.next_snapshot(request->worker(), kLongestWait);
  proto::WeightsPiece piece;
  if (!snapshot) return grpc::Status::OK;
  static auto& sent =
      Counter("learner_weights_sent_bytes_total", "Near the link's speed, raise publish_every");
  Describe(*snapshot, *piece.mutable_version());
  for (size_t start = 0; start < snapshot->bytes.size(); start += kPieceBytes) {
    piece.set_data(std::string_view(snapshot->bytes).substr(start, kPieceBytes));
    if (!stream->Write(piece)) return grpc::Status::CANCELLED;
    sent.Increment(piece.data().size());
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
        return score.mode() == mode && std::isfinite(score.mean_return() + score.return_std()) &&
               IsShare(score.success()) && IsShare(score.mask().coverage());
      });
  if (!valid)
    return {grpc::INVALID_ARGUMENT, "a report needs finite scores for each of the run's modes"};
  parts_.on_report(*evaluation);
  return grpc::Status::OK;
}

grpc::Status LearnerService::GetStatus(grpc::ServerContext* /*context*/,
                                       const proto::StatusRequest* /*request*/,
                                       proto::RunStatus* reply) {
  *reply = parts_.status();
  return grpc::Status::OK;
}

}  // namespace deguv
