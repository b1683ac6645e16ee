// `deguv actor` and `deguv evaluator`.

#include "actor/roles.h"
#include "cli/commands.h"
#include "cli/network_flags.h"
#include "common/console.h"
#include "common/stop.h"
#include "replay/writer.h"

namespace deguv {
namespace {

constexpr absl::Duration kIdlePeriod = absl::Seconds(5);

class Worker final : public Command {
 public:
  using Role = absl::Status (*)(const WorkerOptions&, const std::stop_token&);
  explicit Worker(Role role) : role_(role) {}

  void Declare(Flags& flags) override {
    flags.Text("--learner", learner_, "Address of the learner, which supplies the configuration");
    if (role_ == RunActor) {
      flags.Switch(
          "--direct", direct_,
          "Reach the shards at the learner's --replay addresses, not its --advertise ones");
    }
    network_.DeclareRole(flags);
    network_.DeclareEnvironment(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Network network, network_.Resolve());
    ASSIGN_OR_RETURN(const auto metrics, network_.ServeMetrics(network));
    bool resting = false;
    do {
      absl::Status status = Work(network, /*quietly=*/resting, stop);
      if (!absl::IsCancelled(status)) return status;
      if (!std::exchange(resting, true)) Log(status.message());
    } while (network_.stay() && Sleep(kIdlePeriod, stop));
    if (role_ != RunActor) return Output();
    const auto acknowledged = static_cast<int64_t>(AcknowledgedTransitions().Value());
    Log(acknowledged, " transitions were acknowledged");
    return Output{{{"acknowledged_transitions", acknowledged}}};
  }

 private:
  // Until the run ends, as one incarnation after another.
  absl::Status Work(const Network& network, bool quietly, const std::stop_token& stop) const {
    for (;; quietly = false) {
      const WorkerOptions options{
          .learner = learner_, .network = network, .direct = direct_, .index = UniqueId()};
      if (!quietly) Log("worker ", options.id, " of the learner at ", learner_);
      absl::Status status = role_(options, stop);
      if (!absl::IsAborted(status)) return status;
      Log(status.message());
    }
  }

  Role role_;
  std::string learner_ = "127.0.0.1:7000";
  bool direct_ = false;
  NetworkFlags network_;
};

}  // namespace

CommandEntry ActorCommand() {
  return {"actor", "Play episodes for a cluster, on one core",
          "deguv actor --learner 127.0.0.1:7000", std::make_unique<Worker>(RunActor)};
}

CommandEntry EvaluatorCommand() {
  return {"evaluator", "Score a cluster's policy in every mode as it learns",
          "deguv evaluator --learner 127.0.0.1:7000", std::make_unique<Worker>(RunEvaluator)};
}

}  // namespace deguv
