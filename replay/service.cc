#include "replay/service.h"

#include "common/metrics.h"
#include "common/status.h"
#include "proto/replay.grpc.pb.h"
#include "replay/shard.h"

namespace deguv {
namespace {

constexpr std::chrono::milliseconds kReadWait(250);

class ReplayService final : public proto::Replay::Service {
 public:
  ReplayService(std::unique_ptr<Shard> shard, const prometheus::Labels& labels)
      : shard_(std::move(shard)),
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
    if (status.ok()) *reply = *status;
    return ToGrpc(status.status());
  }

  grpc::Status Insert(grpc::ServerContext* /*context*/, grpc::ServerReader<proto::Chunk>* stream,
                      proto::InsertReply* /*reply*/) override {
    absl::Status status;
    for (proto::Chunk chunk; status.ok() && stream->Read(&chunk);) status = shard_->Append(chunk);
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

 private:
  void UpdateMetrics() {
    const proto::ShardStatus status = shard_->Status();
    held_transitions_.Set(status.held().transitions());
    held_bytes_.Set(status.held().bytes());
    lifetime_transitions_.Set(status.lifetime().transitions());
  }

  const std::unique_ptr<Shard> shard_;
  prometheus::Gauge& held_transitions_;
  prometheus::Gauge& held_bytes_;
  prometheus::Gauge& lifetime_transitions_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> ServeShard(const Path& folder, const std::string& address,
                                                   bool insecure) {
  RETURN_IF_ERROR(ParseAddress(address, insecure).status());  // Before the folder is made.
  ASSIGN_OR_RETURN(auto shard, Shard::Open(folder));
  const prometheus::Labels labels = {{"shard", folder.filename().string()}};
  return Server::Start(address, insecure,
                       std::make_shared<ReplayService>(std::move(shard), labels));
}

}  // namespace deguv
