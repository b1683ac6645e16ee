// How actors and evaluators talk to the learner.
#pragma once

#include <memory>
#include <optional>

#include "common/rpc.h"
#include "policy/policy.h"
#include "proto/learner.grpc.pb.h"
#include "sim/tasks.h"

namespace deguv {

// Every call waits for a learner that is away, and is Cancelled by a stop. A finished run is
// reported as Cancelled too, since either means that the caller's work is done.
class LearnerClient {
 public:
  static absl::StatusOr<LearnerClient> Join(const std::string& address, bool insecure,
                                            const std::stop_token& stop);

  [[nodiscard]] uint64_t run() const { return run_; }
  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const TaskInfo& task() const { return *task_; }
  [[nodiscard]] const std::vector<std::string>& shards() const { return shards_; }

  [[nodiscard]] absl::StatusOr<proto::SyncReply> Sync(proto::SyncRequest request) const;
  // Returns the version that the policy now has, or nothing if no weights were on offer.
  [[nodiscard]] absl::StatusOr<std::optional<proto::WeightsVersion>> LoadWeights(
      proto::WeightsRequest::Purpose purpose, Policy& policy) const;
  [[nodiscard]] absl::Status Report(proto::Evaluation evaluation) const;

 private:
  LearnerClient(Peer peer, std::stop_token stop)
      : peer_(std::move(peer)),
        stub_(proto::Learner::NewStub(peer_.channel())),
        stop_(std::move(stop)) {}

  Peer peer_;
  std::unique_ptr<proto::Learner::Stub> stub_;
  std::stop_token stop_;
  uint64_t run_ = 0;
  Config config_;
  const TaskInfo* task_ = nullptr;
  std::vector<std::string> shards_;
};

}  // namespace deguv
