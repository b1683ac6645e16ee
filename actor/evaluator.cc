#include <thread>

#include "absl/cleanup/cleanup.h"
#include "actor/evaluation.h"
#include "actor/learner_client.h"
#include "common/metrics.h"
#include "common/status.h"
#include "common/stop.h"

namespace deguv {
namespace {

constexpr absl::Duration kHeartbeat = absl::Seconds(1);

absl::Status ScoreSnapshots(const LearnerClient& learner, int threads,
                            const std::stop_token& stop) {
  auto& episodes = Counter("evaluator_episodes_total",
                           "Episodes scored; flat if eval_every is 0 or the CPU is full");
  const Config& config = learner.config();
  const TaskInfo& task = learner.task();
  Policy policy(config, task.LayoutFor(config), ActingCompute(config));
  while (true) {
    ASSIGN_OR_RETURN(const auto version,
                     learner.LoadWeights(proto::WeightsRequest::EVALUATION, policy));
    if (!version) continue;
    ASSIGN_OR_RETURN(proto::Evaluation evaluation, Validate(config, task, policy, threads, stop));
    episodes.Increment(evaluation.modes_size() * config.eval_episodes);
    *evaluation.mutable_version() = *version;
    RETURN_IF_ERROR(learner.Report(std::move(evaluation)));
  }
}

}  // namespace

absl::Status RunEvaluator(const WorkerOptions& options, const std::stop_token& stop) {
  UseThreads(1);
  const std::stop_source ended;
  const std::stop_callback forward(stop, [&] { ended.request_stop(); });
  ASSIGN_OR_RETURN(const LearnerClient learner,
                   LearnerClient::Join(options, /*evaluator=*/true, ended.get_token()));
  // A score can take minutes, so another thread listens for the run's end.
  absl::Status heard;
  std::jthread listener([&] {
    do {
      heard = learner.Sync({}).status();
    } while (heard.ok() && Sleep(kHeartbeat, ended.get_token()));
    ended.request_stop();
  });
  absl::Status scored = [&] {
    const absl::Cleanup end = [&] { ended.request_stop(); };
    return ScoreSnapshots(learner, options.threads, ended.get_token());
  }();
  listener.join();
  learner.Leave({});
  return absl::IsCancelled(scored) && !heard.ok() ? heard : scored;
}

}  // namespace deguv
