// The learner behind gRPC. proto/learner.proto is its manual.
#pragma once

#include <atomic>
#include <functional>
#include <semaphore>

#include "learner/broadcast.h"
#include "learner/credit.h"
#include "learner/roster.h"
#include "proto/learner.grpc.pb.h"

namespace deguv {

class LearnerService final : public proto::Learner::Service {
 public:
  static constexpr int kLargestRequestBytes = 64 << 10;

  // Everything here is used from gRPC's threads, and must outlive the service.
  struct Parts {
    proto::JoinReply welcome;
    std::string_view task_files;
    std::vector<std::string> modes;
    Credit& credit;
    Roster& roster;
    Broadcast& acting;
    // A snapshot for that evaluator, or null after waiting that long.
    std::function<std::shared_ptr<const Snapshot>(uint64_t, absl::Duration)> next_snapshot;
    std::function<void(const proto::Evaluation&)> on_report;
    std::function<proto::RunStatus()> status;
  };

  explicit LearnerService(Parts parts) : parts_(std::move(parts)) {}

  // From now on, tells these callers that the run is over.
  void DismissActors() { actors_dismissed_ = true; }
  void DismissAll() { actors_dismissed_ = finished_ = true; }

  grpc::Status Join(grpc::ServerContext* context, const proto::JoinRequest* request,
                    proto::JoinReply* reply) override;
  grpc::Status Sync(grpc::ServerContext* context, const proto::SyncRequest* request,
                    proto::SyncReply* reply) override;
  grpc::Status GetWeights(grpc::ServerContext* context, const proto::WeightsRequest* request,
                          grpc::ServerWriter<proto::WeightsPiece>* stream) override;
  grpc::Status Report(grpc::ServerContext* context, const proto::Evaluation* evaluation,
                      proto::ReportReply* reply) override;

  grpc::Status GetStatus(grpc::ServerContext* context, const proto::StatusRequest* request,
                         proto::RunStatus* reply) override;

 private:
  // Of any one kind of call that takes long. The rest of the server's threads stay free.
  static constexpr int kMostLongCalls = 16;

  void Grant(const proto::SyncRequest& request, proto::SyncReply& reply);

  const Parts parts_;
  std::counting_semaphore<> waiters_{kMostLongCalls}, transfers_{kMostLongCalls},
      evaluators_{kMostLongCalls / 4};
  std::atomic<bool> actors_dismissed_ = false, finished_ = false;
};

}  // namespace deguv
