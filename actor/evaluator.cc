#include "actor/evaluation.h"
#include "actor/learner_client.h"
#include "actor/roles.h"
#include "common/metrics.h"
#include "common/status.h"

namespace deguv {

absl::Status RunEvaluator(const WorkerOptions& options, const std::stop_token& stop) {
  UseThreads(1);
  auto& episodes = Counter("evaluator_episodes_total",
                           "Episodes scored; flat if eval_every is 0 or the CPU is full");
  ASSIGN_OR_RETURN(const LearnerClient learner,
                   LearnerClient::Join(options.learner, options.insecure, stop));
  const Config& config = learner.config();
  const TaskInfo& task = learner.task();
  Policy policy(config, task.LayoutFor(config), ActingCompute(config));
  while (true) {
    ASSIGN_OR_RETURN(const auto version,
                     learner.LoadWeights(proto::WeightsRequest::EVALUATION, policy));
    if (!version) continue;
    ASSIGN_OR_RETURN(proto::Evaluation evaluation,
                     Evaluate({config, task, policy, Appearances::kValidation, config.seed},
                              task.modes, config.eval_episodes, /*threads=*/1, stop));
    episodes.Increment(task.modes.size() * config.eval_episodes);
    *evaluation.mutable_version() = *version;
    RETURN_IF_ERROR(learner.Report(std::move(evaluation)));
  }
}

}  // namespace deguv
