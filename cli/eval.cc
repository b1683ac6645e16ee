// `deguv eval`: scores a run's latest checkpoint. The run may be in progress.

#include "cli/commands.h"
#include "cli/scores.h"
#include "common/config_keys.h"

namespace deguv {
namespace {

class Eval final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Required("RUN", run_, "The run directory");
    flags.List("--modes", modes_, "Modes to score; by default all");
    flags.Number("--episodes", episodes_, 1, 10'000,
                 "Episodes per mode; by default the run's final_episodes");
    flags.Text("--appearances", appearances_, "test or validation; by default the run's");
    flags.Text("--seed", seed_, "Seeds the episodes; by default the run's");
    flags.Text("--out", pictures_, "A folder to write masks.png and masks.mp4 into");
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    if (std::error_code unknown; !std::filesystem::exists(CheckpointPath(run_), unknown)) {
      return Invalid(run_, " is not a run directory: it has no checkpoints/latest.safetensors");
    }
    ASSIGN_OR_RETURN(const Checkpoint checkpoint, LoadCheckpoint(run_));
    Config wanted = checkpoint.config;
    for (const auto& [key, value] : Settings{{"appearances", appearances_}, {"seed", seed_}}) {
      if (!value.empty()) RETURN_IF_ERROR((*FindConfigKey(key))->Set(wanted, value));
    }
    return Score(checkpoint,
                 {.modes = modes_,
                  .episodes = episodes_ > 0 ? episodes_ : wanted.final_episodes,
                  .appearances = wanted.appearances,
                  .seed = wanted.seed,
                  .pictures = pictures_},
                 stop);
  }

 private:
  std::string run_, appearances_, seed_, pictures_;
  std::vector<std::string> modes_;
  int episodes_ = 0;
};

}  // namespace

CommandEntry EvalCommand() {
  return {"eval", "Score a run's policy in each visual mode",
          "deguv eval runs/robosuite-Lift-deguv-quick-seed1 --modes train,hard --episodes 100",
          std::make_unique<Eval>()};
}

}  // namespace deguv
