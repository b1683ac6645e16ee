// `deguv bench update`: the learner's whole step, from drawing the batch to the last optimiser,
// on episodes of random actions.

#include "absl/strings/str_format.h"
#include "cli/bench/fixtures.h"
#include "cli/bench/stopwatch.h"
#include "cli/commands.h"
#include "cli/config_flags.h"
#include "learner/agent.h"
#include "learner/overlays.h"
#include "learner/sizing.h"

namespace deguv {
namespace {

constexpr int kEpisodes = 4;
constexpr int kGpuRound = 50;

class BenchUpdate final : public Command {
 public:
  void Declare(Flags& flags) override {
    config_flags_.Declare(flags, {"task", "algorithm", "preset", "seed", "device"});
    flags.Number("--transitions", transitions_, 1, 100'000'000,
                 "How many the replay holds; by default 1000");
    stopwatch_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Experiment experiment, config_flags_.Resolve());
    const Config& config = experiment.config;
    const TaskInfo& task = *experiment.task;
    const Layout layout = task.LayoutFor(config);
    const ReplaySize size{
        .transitions = transitions_,
        .pictures = transitions_ + int64_t{transitions_} * config.action_repeat / task.horizon + 1};
    ASSIGN_OR_RETURN(const Compute compute, ChooseCompute(config));
    RETURN_IF_ERROR(CheckMemory(config, layout, size, compute));
    const int threads = LearnerThreads(config, /*actors=*/0);
    UseThreads(threads);

    DeviceReplay replay(config, layout, size, compute.device);
    ASSIGN_OR_RETURN(const auto episodes, RandomEpisodes(experiment, kEpisodes));
    for (int i = 0; i * int64_t{episodes[0].transitions()} < transitions_; ++i) {
      if (!replay.Add(episodes[i % kEpisodes]))
        return Invalid("--transitions is below one episode");
    }
    ASSIGN_OR_RETURN(const Tensor overlays, MakeOverlays(config, stop));
    Agent agent(config, layout, compute, overlays);

    // A GPU's first round also records its graphs.
    const int round = agent.period() * (compute.device.is_cuda() ? kGpuRound : 1);
    const auto timing = stopwatch_.Measure(
        [&] {
          for (int i = 0; i < round; ++i) agent.Update(replay);
          Synchronise(compute.device);
          return round;
        },
        stop);
    RETURN_IF_ERROR(agent.CheckHealth());
    const double seconds = 1 / timing.rate();
    const auto bytes = [](const NamedTensors& tensors) {
      size_t total = 0;
      for (const auto& [name, tensor] : tensors) total += tensor.nbytes();
      return total;
    };
    return Output{{{"task", config.task},
                   {"algorithm", config.algorithm},
                   {"encoder", config.encoder},
                   {"preset", config.preset},
                   {"compute", compute.Describe()},
                   {"threads", threads},
                   {"batch_size", config.batch_size},
                   {"action_size", layout.action_size},
                   {"state_size", layout.state_size},
                   {"policy_bytes", bytes(agent.ActingWeights())},
                   {"checkpoint_bytes", bytes(agent.State())},
                   {"updates", timing.count},
                   {"seconds_per_update", seconds}},
                  absl::StrFormat("%s, %s, batch %d, %s, %d threads: %.2f ms per update\n",
                                  config.algorithm, config.preset, config.batch_size,
                                  compute.Describe(), threads, 1000 * seconds)};
  }

 private:
  ConfigFlags config_flags_;
  Stopwatch stopwatch_;
  int transitions_ = 1000;
};

}  // namespace

CommandEntry BenchUpdateCommand() {
  return {"bench update", "Seconds per update of the learner", "deguv bench update --preset paper",
          std::make_unique<BenchUpdate>()};
}

}  // namespace deguv
