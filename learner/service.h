// The learner behind gRPC. proto/learner.proto is its manual.
#pragma once

#include <atomic>
#include <functional>

#include "learner/broadcast.h"
#include "learner/pacer.h"
#include "proto/learner.grpc.pb.h"

namespace deguv {

class LearnerService final : public proto::Learner::Service {
 public:
  // Everything here is used from gRPC's threads, and must outlive the service.
  struct Parts {
    proto::JoinReply welcome;
    std::vector<std::string> modes;
    Pacer& pacer;
    Broadcast& acting;
    Broadcast& evaluation;
    std::function<void(const proto::Evaluation&)> on_report;
  };

  explicit LearnerService(Parts parts) : parts_(std::move(parts)) {}

  // From now on, tells callers that the run is over.
  void Finish() { finished_ = true; }

  grpc::Status Join(grpc::ServerContext* context, const proto::JoinRequest* request,
                    proto::JoinReply* reply) override;
  grpc::Status Sync(grpc::ServerContext* context, const proto::SyncRequest* request,
                    proto::SyncReply* reply) override;
  grpc::Status GetWeights(grpc::ServerContext* context, const proto::WeightsRequest* request,
                          grpc::ServerWriter<proto::WeightsPiece>* stream) override;
  grpc::Status Report(grpc::ServerContext* context, const proto::Evaluation* evaluation,
                      proto::ReportReply* reply) override;

 private:
  const Parts parts_;
  std::atomic<bool> finished_ = false;
};

}  // namespace deguv
