// `deguv eval`: scores a run's latest checkpoint. The run may be in progress.

#include "cli/commands.h"
#include "cli/config_flags.h"
#include "cli/scores.h"
#include "common/config_keys.h"
#include "sim/custom/files.h"

namespace deguv {
namespace {

class Eval final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Required("RUN", run_, "The run directory");
    flags.List("--modes", modes_,
               "Modes to score, or all; by default those of the task's benchmark");
    flags.Number("--episodes", episodes_, 1, 10'000,
                 "Episodes per mode; by default the run's final_episodes");
    flags.Text("--appearances", appearances_, "test or validation; by default the run's");
    flags.Text("--seed", seed_, "Seeds the episodes; by default the run's");
    flags.Each(
        "--set", [this](const std::string& assignment) { assignments_.push_back(assignment); },
        "KEY=VALUE, for a key of the evaluation, such as rl_vigen, intensity or scored_share");
    flags.Text("--out", pictures_, "A folder to write masks.png and masks.mp4 into");
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    if (std::error_code unknown; !std::filesystem::exists(CheckpointPath(run_), unknown)) {
      return Invalid(run_, " is not a run directory: it has no checkpoints/latest.safetensors");
    }
    ASSIGN_OR_RETURN(const Checkpoint checkpoint, LoadCheckpoint(run_));
    ASSIGN_OR_RETURN(const Config config, Override(checkpoint.config));
    ASSIGN_OR_RETURN(const std::string pack, ReadTaskPack(run_));
    if (IsTaskFile(config.task) && pack.empty())
      return Refused(TaskPackPath(run_).string(),
                     " is missing; it holds the task that the run was trained on");
    ASSIGN_OR_RETURN(const TaskInfo* task, FindTask(config.task, pack));
    return Score(checkpoint, {config, task},
                 {.run_dir = run_,
                  .modes = modes_,
                  .episodes = episodes_ > 0 ? episodes_ : config.final_episodes,
                  .pictures = pictures_},
                 stop);
  }

 private:
  [[nodiscard]] absl::StatusOr<Config> Override(Config config) const {
    for (const std::string& assignment : assignments_) {
      ASSIGN_OR_RETURN(const auto setting, ParseAssignment(assignment));
      ASSIGN_OR_RETURN(const ConfigKey* key, FindConfigKey(setting.first));
      if (!key->may_change)
        return Invalid(key->name, " is part of the experiment, which eval cannot change");
      RETURN_IF_ERROR(key->Set(config, setting.second));
    }
    for (const auto& [key, value] : Settings{{"appearances", appearances_}, {"seed", seed_}}) {
      if (!value.empty()) RETURN_IF_ERROR((*FindConfigKey(key))->Set(config, value));
    }
    return config;
  }

  std::string run_, appearances_, seed_, pictures_;
  std::vector<std::string> modes_, assignments_;
  int episodes_ = 0;
};

}  // namespace

CommandEntry EvalCommand() {
  return {"eval", "Score a run's policy in each visual mode",
          "deguv eval runs/robosuite-Lift-deguv-quick-seed1 --modes train,hard --episodes 100",
          std::make_unique<Eval>()};
}

}  // namespace deguv
