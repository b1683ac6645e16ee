// How actors and evaluators talk to the learner.
#pragma once

#include <memory>
#include <optional>

#include "actor/roles.h"
#include "common/rpc.h"
#include "policy/policy.h"
#include "proto/learner.grpc.pb.h"
#include "sim/tasks.h"

namespace deguv {

// Every call waits for a learner that is away, and is Cancelled by a stop. A finished run is
// reported as Cancelled too, since either means that the caller's work is done. Thread-safe.
class LearnerClient {
 public:
  static absl::StatusOr<LearnerClient> Join(const WorkerOptions& options, bool evaluator,
                                            const std::stop_token& stop);

  [[nodiscard]] uint64_t run() const { return welcome_.run(); }
  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const TaskInfo& task() const { return *task_; }
  // As this worker is to dial them.
  [[nodiscard]] const std::vector<std::string>& shards() const { return shards_; }
  // Whether joining now would give other shards, or another number of environments.
  [[nodiscard]] absl::StatusOr<bool> Outdated() const;

  [[nodiscard]] absl::StatusOr<proto::SyncReply> Sync(proto::SyncRequest request) const;
  // Gives back the leases in play. One brief attempt, which a stop does not cancel.
  void Leave(proto::SyncRequest request) const;
  // Returns the version that the policy now has. Returns nothing if no weights were on offer, or
  // if the learner is busy and the caller does not `insist`.
  [[nodiscard]] absl::StatusOr<std::optional<proto::WeightsVersion>> LoadWeights(
      proto::WeightsRequest::Purpose purpose, Policy& policy, bool insist = true) const;
  [[nodiscard]] absl::Status Report(proto::Evaluation evaluation) const;

 private:
  LearnerClient(Peer peer, std::stop_token stop)
      : peer_(std::move(peer)),
        stub_(proto::Learner::NewStub(peer_.channel())),
        stop_(std::move(stop)) {}

  [[nodiscard]] absl::StatusOr<proto::JoinReply> Welcome() const;

  Peer peer_;
  std::unique_ptr<proto::Learner::Stub> stub_;
  std::stop_token stop_;
  proto::Worker worker_;
  proto::JoinReply welcome_;
  Config config_;
  const TaskInfo* task_ = nullptr;
  std::vector<std::string> shards_;
};

}  // namespace deguv
