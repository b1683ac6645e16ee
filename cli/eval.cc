// `deguv eval`: scores a run's latest checkpoint, or an exported policy.

#include "cli/commands.h"
#include "cli/config_flags.h"
#include "cli/network_flags.h"
#include "cli/saved_run.h"
#include "cli/scores.h"
#include "common/config_keys.h"

namespace deguv {
namespace {

class Eval final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Required("RUN", run_, "The run directory, or a file from `deguv export`");
    flags.List("--modes", modes_, "Modes to score, or all; by default the run's final_modes");
    flags.Number("--episodes", episodes_, 1, 10'000,
                 "Episodes per mode; by default the run's final_episodes");
    flags.Text("--appearances", appearances_, "test or validation; by default the run's");
    flags.Text("--seed", seed_, "Seeds the episodes; by default the run's");
    flags.Each(
        "--set", [this](const std::string& assignment) { assignments_.push_back(assignment); },
        "KEY=VALUE, for a key of the evaluation, such as rl_vigen, intensity or scored_share");
    flags.Text("--out", pictures_, "A folder to write masks.png and masks.mp4 into");
    network_.DeclareEnvironment(flags);
    network_.DeclareClient(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    RETURN_IF_ERROR(network_.Resolve().status());
    std::error_code unknown;
    const bool is_file = !std::filesystem::is_directory(run_, unknown) && IsOnnxName(run_);
    ASSIGN_OR_RETURN(const SavedRun run, is_file ? OpenExport() : SavedRun::Open(run_));
    ASSIGN_OR_RETURN(const Config config, Override(run.checkpoint.config));
    return Score(run.checkpoint, {config, run.task},
                 {.run_dir = run_,
                  .modes = modes_,
                  .episodes = episodes_ > 0 ? episodes_ : config.final_episodes,
                  .pictures = pictures_,
                  .exported = is_file ? &exported_ : nullptr},
                 stop);
  }

 private:
  // As a run with no tensors and no snapshots.
  absl::StatusOr<SavedRun> OpenExport() {
    ASSIGN_OR_RETURN(const PolicyFile file, ReadPolicyFile(run_));
    ASSIGN_OR_RETURN(exported_, Within(run_, ExportedPolicy::Load(file)));
    const Origin& origin = file.card.run;
    SavedRun run{
        {.progress = {
             .frames = origin.frames, .updates = origin.updates, .seconds = origin.wall_seconds}}};
    ASSIGN_OR_RETURN(run.checkpoint.config, Within(run_, ParseConfig(file.config)));
    run.checkpoint.config.scored_share = 0;
    ASSIGN_OR_RETURN(run.task, Within(run_, FindTask(origin.task, file.task_files)));
    return run;
  }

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
  NetworkFlags network_;
  ExportedPolicy exported_;
};

}  // namespace

CommandEntry EvalCommand() {
  return {"eval", "Score a run's policy, or an exported one, in each visual mode",
          "deguv eval runs/robosuite-Lift-deguv-quick-seed1 --modes train,hard --episodes 100",
          std::make_unique<Eval>()};
}

}  // namespace deguv
