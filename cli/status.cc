// `deguv status` and `deguv health`: questions to a running cluster.

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "cli/commands.h"
#include "cli/network_flags.h"
#include "common/rpc.h"
#include "common/text.h"
#include "proto/health.grpc.pb.h"
#include "proto/learner.grpc.pb.h"

namespace deguv {
namespace {

constexpr absl::Duration kDeadline = absl::Seconds(5);

// One attempt: whoever asks wants to know now.
template <typename Stub, typename Request, typename Reply>
absl::StatusOr<Reply> Ask(const std::string& role, const std::string& address,
                          const NetworkFlags& flags,
                          grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                       Reply*),
                          const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const Network network, flags.Resolve());
  ASSIGN_OR_RETURN(const Peer peer, Peer::Connect(role, address, network));
  Reply reply;
  RETURN_IF_ERROR(peer.Call(
      [&](grpc::ClientContext& context) {
        context.set_deadline(absl::ToChronoTime(absl::Now() + kDeadline));
        return (Stub(peer.channel()).*method)(&context, Request(), &reply);
      },
      stop, {.patience = absl::ZeroDuration()}));
  return reply;
}

Output Describe(const proto::RunStatus& status) {
  Output output{
      {{"phase", absl::AsciiStrToLower(proto::RunStatus::Phase_Name(status.phase()))},
       {"limit", status.limit()},
       {"frames", status.frames()},
       {"transitions", status.transitions()},
       {"lost_transitions", status.lost_transitions()},
       {"updates", status.updates()},
       {"frames_per_second", status.frames_per_second()},
       {"updates_per_second", status.updates_per_second()},
       {"waiting", status.waiting()},
       {"policy_lag", status.policy_lag()},
       {"actors", status.actors()},
       {"playing_actors", status.playing_actors()},
       {"evaluators", status.evaluators()}},
      absl::StrFormat("%s\n\nframes      %d (%.0f a second)\nupdates     %d (%.1f a second)\n"
                      "actors      %d (%d playing)\nevaluators  %d\npolicy lag  %.0f updates\n",
                      status.limit(), status.frames(), status.frames_per_second(), status.updates(),
                      status.updates_per_second(), status.actors(), status.playing_actors(),
                      status.evaluators(), status.policy_lag())};
  for (const auto& shard : status.shards()) {
    output.json["shards"].push_back({{"address", shard.address()},
                                     {"up", shard.up()},
                                     {"transitions", shard.transitions()},
                                     {"bytes", shard.bytes()},
                                     {"problem", shard.problem()}});
    absl::StrAppendFormat(&output.text, "shard       %s, %s, %d transitions, %s\n", shard.address(),
                          shard.up() ? "up" : "down", shard.transitions(),
                          FormatBytes(shard.bytes()));
  }
  if (status.lost_transitions() > 0)
    absl::StrAppend(&output.text, "lost        ", status.lost_transitions(), " transitions\n");
  return output;
}

class Status final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("--learner", learner_, "Address of the learner");
    network_.DeclareClient(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const proto::RunStatus status,
                     Ask("learner", learner_, network_, &proto::Learner::Stub::GetStatus, stop));
    return Describe(status);
  }

 private:
  std::string learner_ = "127.0.0.1:7000";
  NetworkFlags network_;
};

class Health final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Required("ADDR", address_, "Address of a learner or a shard");
    network_.DeclareClient(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    namespace health = grpc::health::v1;
    ASSIGN_OR_RETURN(const auto reply,
                     Ask("server", address_, network_, &health::Health::Stub::Check, stop));
    if (reply.status() != health::HealthCheckResponse::SERVING)
      return absl::UnavailableError(address_ + " is not serving");
    return Output{{{"serving", true}}, "serving\n"};
  }

 private:
  std::string address_;
  NetworkFlags network_;
};

}  // namespace

CommandEntry StatusCommand() {
  return {"status", "Say how far a cluster's run has come, and what limits it now",
          "deguv status --learner 127.0.0.1:7000", std::make_unique<Status>()};
}

CommandEntry HealthCommand() {
  return {"health", "Make gRPC's standard health check, as a probe that can use the credentials",
          "deguv health 127.0.0.1:7100", std::make_unique<Health>()};
}

}  // namespace deguv
