// `deguv bench env`: whole episodes of uniform random actions on one thread, resets included,
// rendering once per decision.

#include "absl/strings/str_format.h"
#include "actor/exploration.h"
#include "cli/bench/stopwatch.h"
#include "cli/commands.h"
#include "cli/config_flags.h"
#include "common/text.h"

namespace deguv {
namespace {

class BenchEnv final : public Command {
 public:
  void Declare(Flags& flags) override {
    config_flags_.Declare(flags, {"task", "preset", "seed"});
    flags.Text("--mode", mode_, "The visual mode");
    stopwatch_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Experiment experiment, config_flags_.Resolve(PlainPictures()));
    const Config& config = experiment.config;
    const TaskInfo& task = *experiment.task;
    ASSIGN_OR_RETURN(const std::string mode, Choose("mode", mode_, task.AllModes()));
    ASSIGN_OR_RETURN(const auto environment,
                     task.make(config, {.mode = mode, .training = mode == "train"}));
    Exploration exploration(config.seed, task.action_size(config), 0);
    Frame frame(config.image_size);
    int episode = 0;
    absl::Status status;
    const auto timing = stopwatch_.Measure(
        [&] {
          ++episode;
          status.Update(environment->Reset(
              DeriveSeed(config.seed, Stream::kTrainingEpisode, episode), episode));
          if (!status.ok()) return task.horizon;
          for (int step = 0; step < task.horizon;) {
            environment->Render(frame);
            const std::vector<float> action = exploration.UniformAction();
            for (int i = 0; i < config.action_repeat && step < task.horizon; ++i, ++step)
              environment->Step(action);
          }
          return task.horizon;
        },
        stop);
    RETURN_IF_ERROR(status);
    return Output{
        {{"task", task.name},
         {"mode", mode},
         {"image_size", config.image_size},
         {"action_repeat", config.action_repeat},
         {"frames", timing.count},
         {"frames_per_second", timing.rate()}},
        absl::StrFormat("%s, %s, %dx%d RGB-D every %d frames, one thread: %.0f frames/s\n",
                        task.name, mode, config.image_size, config.image_size, config.action_repeat,
                        timing.rate())};
  }

 private:
  ConfigFlags config_flags_;
  Stopwatch stopwatch_;
  std::string mode_ = "train";
};

}  // namespace

CommandEntry BenchEnvCommand() {
  return {"bench env",
          "Frames per second of one environment, with rendering; by default at the paper preset's "
          "84x84",
          "deguv bench env --mode hard", std::make_unique<BenchEnv>()};
}

}  // namespace deguv
