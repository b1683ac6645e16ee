// `deguv bench weights`: from serialising a version of the policy to an actor having loaded it,
// over loopback.

#include "absl/strings/str_format.h"
#include "actor/learner_client.h"
#include "cli/bench/fixtures.h"
#include "cli/bench/stopwatch.h"
#include "cli/commands.h"
#include "common/text.h"

namespace deguv {
namespace {

class BenchWeights final : public Command {
 public:
  void Declare(Flags& flags) override {
    config_flags_.Declare(flags, {"task", "algorithm", "preset"});
    stopwatch_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    UseThreads(1);
    ASSIGN_OR_RETURN(const Experiment experiment, config_flags_.Resolve({{"preset", "paper"}}));
    const Config& config = experiment.config;
    BenchLearner learner(experiment);
    RETURN_IF_ERROR(learner.Start(/*shard=*/"unused"));
    ASSIGN_OR_RETURN(const auto client, LearnerClient::Join({.learner = learner.address()},
                                                            /*evaluator=*/false, stop));
    Policy policy(config, experiment.task->LayoutFor(config), ActingCompute(config));
    absl::Status status;
    size_t bytes = 0;
    const auto timing = stopwatch_.Measure(
        [&] {
          bytes = learner.Publish();
          status.Update(client.LoadWeights(proto::WeightsRequest::ACTING, policy).status());
          return 1;
        },
        stop);
    RETURN_IF_ERROR(status);
    return Output{
        {{"preset", config.preset}, {"bytes", bytes}, {"seconds_per_version", 1 / timing.rate()}},
        absl::StrFormat("%s, %s of weights: %.2f ms per version\n", config.preset,
                        FormatBytes(bytes), 1000 / timing.rate())};
  }

 private:
  ConfigFlags config_flags_;
  Stopwatch stopwatch_;
};

}  // namespace

CommandEntry BenchWeightsCommand() {
  return {"bench weights",
          "Seconds to bring new weights to an actor; by default with the paper preset",
          "deguv bench weights --preset quick", std::make_unique<BenchWeights>()};
}

}  // namespace deguv
