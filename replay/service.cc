#include "replay/service.h"

#include <semaphore>

#include "absl/cleanup/cleanup.h"
#include "common/metrics.h"
#include "common/status.h"
#include "proto/replay.grpc.pb.h"

namespace deguv {
namespace {

constexpr std::chrono::milliseconds kReadWait(250);
// Fewer than the server has threads, so that writers cannot crowd out the learner.
constexpr int kMostWriters = 32;

class ReplayService final : public proto::Replay::Service {
 public:
  ReplayService(std::shared_ptr<Shard> shard, const prometheus::Labels& labels)
      : shard_(std::move(shard)),
        capacity_(Gauge("replay_capacity_transitions", "The most that the shard keeps", labels)),
        held_transitions_(Gauge("replay_transitions", "Transitions that the shard holds", labels)),
        held_bytes_(Gauge("replay_bytes", "Their compressed size", labels)),
        lifetime_transitions_(
            Gauge("replay_lifetime_transitions",
                  "Transitions ever acknowledged; flat while no actor reaches the shard", labels)) {
    UpdateMetrics();
  }

  grpc::Status Bind(grpc::ServerContext* /*context*/, const proto::Binding* binding,
                    proto::ShardStatus* reply) override {
    const auto status = shard_->Bind(*binding);
    if (!status.ok()) return ToGrpc(status.status());
    *reply = *status;
    capacity_.Set(binding->capacity());
    UpdateMetrics();
    return grpc::Status::OK;
  }

  grpc::Status Insert(grpc::ServerContext* /*context*/, const proto::InsertRequest* request,
                      proto::InsertReply* /*reply*/) override {
    if (!writers_.try_acquire()) return {grpc::RESOURCE_EXHAUSTED, "it is busy with other actors"};
    const absl::Cleanup release = [&] { writers_.release(); };
    absl::Status status;
    for (const proto::Chunk& chunk : request->chunks()) {
      if (status.ok()) status = shard_->Append(chunk);
    }
    status.Update(shard_->Commit());
    UpdateMetrics();
    return ToGrpc(status);
  }

  grpc::Status Read(grpc::ServerContext* /*context*/, const proto::ReadRequest* request,
                    grpc::ServerWriter<proto::ReadReply>* stream) override {
    const auto replies = shard_->Read(*request, kReadWait);
    if (!replies.ok()) return ToGrpc(replies.status());
    for (const proto::ReadReply& reply : *replies) {
      if (!stream->Write(reply)) return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

  grpc::Status Finish(grpc::ServerContext* /*context*/, const proto::FinishRequest* request,
                      proto::FinishReply* /*reply*/) override {
    return ToGrpc(shard_->Finish(request->run()));
  }

 private:
  void UpdateMetrics() {
    const proto::ShardStatus status = shard_->Status();
    held_transitions_.Set(status.held().transitions());
    held_bytes_.Set(status.held().bytes());
    lifetime_transitions_.Set(status.lifetime().transitions());
  }

  const std::shared_ptr<Shard> shard_;
  std::counting_semaphore<> writers_{kMostWriters};
  prometheus::Gauge& capacity_;
  prometheus::Gauge& held_transitions_;
  prometheus::Gauge& held_bytes_;
  prometheus::Gauge& lifetime_transitions_;
};

}  // namespace

absl::StatusOr<ServedShard> ServeShard(const Path& folder, const std::string& address,
                                       const Network& network, const std::string& run_name) {
  RETURN_IF_ERROR(ParseAddress(address, network).status());  // Before the folder is made.
  ASSIGN_OR_RETURN(const std::shared_ptr<Shard> shard, Shard::Open(folder, run_name));
  const prometheus::Labels labels = {{"shard", folder.filename().string()}};
  ASSIGN_OR_RETURN(auto server,
                   Server::Start(address, network, std::make_shared<ReplayService>(shard, labels),
                                 kMaxMessageBytes));
  return ServedShard{shard, std::move(server)};
}

}  // namespace deguv
