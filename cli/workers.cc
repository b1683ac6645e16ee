// `deguv actor` and `deguv evaluator`.

#include "actor/roles.h"
#include "cli/commands.h"
#include "cli/config_flags.h"
#include "common/console.h"
#include "common/metrics.h"
#include "common/random.h"

namespace deguv {
namespace {

class Worker final : public Command {
 public:
  using Role = absl::Status (*)(const WorkerOptions&, const std::stop_token&);
  explicit Worker(Role role) : role_(role) {}

  void Declare(Flags& flags) override {
    flags.Text("--learner", learner_, "Address of the learner, which supplies the configuration");
    network_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const auto metrics, ServeMetrics(network_.metrics, network_.insecure));
    absl::Status status =
        role_({.learner = learner_, .insecure = network_.insecure, .index = UniqueId()}, stop);
    if (!absl::IsCancelled(status)) return status;
    Log(status.message());
    return Output();
  }

 private:
  Role role_;
  std::string learner_ = "127.0.0.1:7000";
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
