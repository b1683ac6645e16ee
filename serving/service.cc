#include "serving/service.h"

#include <mutex>

#include "absl/time/clock.h"
#include "common/metrics.h"
#include "common/status.h"
#include "proto/policy.grpc.pb.h"
#include "serving/wire.h"

namespace deguv {
namespace {

constexpr size_t kMostClients = 1024;
constexpr absl::Duration kKeptAtLeast = absl::Minutes(1);

struct Client {
  explicit Client(const ExportedPolicy& policy) : pilot(policy) {}

  std::mutex mutex;
  Pilot pilot ABSL_GUARDED_BY(mutex);
};

class PolicyService final : public proto::Policy::Service {
 public:
  PolicyService(const ExportedPolicy& policy, const Framing& framing)
      : policy_(policy), framing_(framing) {}

  grpc::Status GetCard(grpc::ServerContext* /*context*/, const proto::CardRequest* /*request*/,
                       proto::CardReply* reply) override {
    reply->set_card(ToJson(policy_.card));
    return grpc::Status::OK;
  }

  grpc::Status Act(grpc::ServerContext* /*context*/, const proto::ActRequest* request,
                   proto::ActReply* reply) override {
    const absl::Time began = absl::Now();
    const absl::Status status = Answer(*request, *reply);
    (status.ok() ? actions_ : refusals_).Increment();
    if (status.ok()) seconds_.Increment(absl::ToDoubleSeconds(absl::Now() - began));
    return ToGrpc(status);
  }

 private:
  struct Entry {
    std::shared_ptr<Client> client;
    absl::Time seen;
  };

  absl::Status Answer(const proto::ActRequest& request, proto::ActReply& reply) {
    if (request.client() == 0) return Invalid("client must not be 0");
    Frame frame(policy_.card.image_size);
    RETURN_IF_ERROR(Fit(ShotOf(request.observation()), framing_, frame));
    const uint64_t decision = request.decision();
    ASSIGN_OR_RETURN(const auto client, Find(request.client(), /*add=*/decision == 0));

    const std::scoped_lock lock(client->mutex);
    Pilot& pilot = client->pilot;
    if (decision == 0) pilot.Restart();
    if (decision == pilot.decisions()) {
      RETURN_IF_ERROR(pilot.Act(frame, request.observation().proprioception()));
    } else if (pilot.decisions() == 0 || decision != pilot.decisions() - 1) {
      return Refused("the episode is at decision ", pilot.decisions(), ", not ", decision);
    }
    reply.mutable_action()->Assign(pilot.action().begin(), pilot.action().end());
    if (request.wants_mask())
      reply.mutable_mask()->Assign(pilot.mask().begin(), pilot.mask().end());
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<Client>> Find(uint64_t id, bool add) {
    const absl::Time now = absl::Now();
    const std::scoped_lock lock(mutex_);
    if (!clients_.contains(id)) {
      if (!add) return Refused("the server does not know this episode; start one at decision 0");
      if (clients_.size() == kMostClients) {
        const auto idlest = std::ranges::min_element(
            clients_, {}, [](const auto& entry) { return entry.second.seen; });
        if (now - idlest->second.seen < kKeptAtLeast)
          return absl::ResourceExhaustedError(absl::StrCat(kMostClients, " clients are active"));
        clients_.erase(idlest);
      }
      clients_[id].client = std::make_shared<Client>(policy_);
      known_.Set(clients_.size());
    }
    clients_[id].seen = now;
    return clients_[id].client;
  }

  const ExportedPolicy& policy_;
  const Framing framing_;
  std::mutex mutex_;
  std::map<uint64_t, Entry> clients_ ABSL_GUARDED_BY(mutex_);

  prometheus::Counter& actions_ = Counter("serve_actions_total", "Decisions answered");
  prometheus::Counter& refusals_ =
      Counter("serve_refusals_total", "Requests refused; the client is told what is wrong");
  prometheus::Counter& seconds_ = Counter(
      "serve_seconds_total", "Time spent answering; per action, keep it far below the period");
  prometheus::Gauge& known_ = Gauge("serve_clients", "Clients whose episodes are kept");
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> ServePolicy(const ExportedPolicy& policy,
                                                    const Framing& framing,
                                                    const std::string& address,
                                                    const Network& network) {
  return Server::Start(address, network, std::make_shared<PolicyService>(policy, framing),
                       kLargestObservationBytes);
}

}  // namespace deguv
