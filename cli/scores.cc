#include "cli/scores.h"

#include "absl/strings/str_format.h"
#include "actor/showcase.h"
#include "common/console.h"
#include "common/machine.h"
#include "common/text.h"
#include "learner/agent.h"

namespace deguv {
namespace {

absl::StatusOr<std::vector<std::string>> ChooseModes(const TaskInfo& task,
                                                     const std::vector<std::string>& typed) {
  if (typed.empty()) return task.modes;
  std::vector<std::string> modes;
  for (const std::string& name : typed) {
    ASSIGN_OR_RETURN(const std::string mode, Choose("mode", name, task.modes));
    if (std::ranges::count(modes, mode) == 0) modes.push_back(mode);
  }
  return modes;
}

std::string Table(const proto::Evaluation& evaluation) {
  const auto train = std::ranges::find(evaluation.modes(), "train", &proto::ModeScore::mode);
  const std::optional<double> retention = Retention(evaluation);
  std::string table =
      absl::StrFormat("%-8s %8s %7s %8s %10s\n", "mode", "return", "std", "success", "retention");
  for (const proto::ModeScore& score : evaluation.modes()) {
    absl::StrAppendFormat(
        &table, "%-8s %8.1f %7.1f %8s %10s\n", score.mode(), score.mean_return(),
        score.return_std(),
        score.has_success() ? absl::StrFormat("%.0f%%", 100 * score.success()) : "-",
        retention && score.mode() != "train"
            ? absl::StrFormat("%.3f", score.mean_return() / train->mean_return())
            : "-");
  }
  if (retention) absl::StrAppendFormat(&table, "%-8s %36.3f\n", "mean", *retention);
  return table;
}

std::string Notes(const Config& config, const TaskInfo& task, const ScoreOptions& options) {
  std::string notes =
      absl::StrCat(options.episodes, " episodes of ", task.horizon,
                   " steps per mode, on the built-in ", options.appearances, " appearances.\n");
  if (task.has_arm && config.controller == "osc_position") {
    notes += "The hand's orientation is held (osc_position: 4 of the papers' 7 actions).\n";
  }
  if (config.command_history)
    notes += "The policy reads pictures and its own past commands, with no proprioception.\n";
  if (!options.pictures.empty()) {
    absl::StrAppend(&notes, "Colour, depth, mask and masked view, a row for each mode: ",
                    (options.pictures / "masks.png").string(), " and masks.mp4\n");
  }
  return notes;
}

}  // namespace

Json DescribeRun(const Config& config, const Layout& layout, const Progress& progress) {
  return {{"task", config.task},
          {"algorithm", config.algorithm},
          {"preset", config.preset},
          {"seed", config.seed},
          {"action_size", layout.action_size},
          {"proprioception", false},  // No task offers measured state.
          {"command_history", config.command_history},
          {"frames", progress.frames},
          {"updates", progress.updates},
          {"wall_seconds", progress.seconds}};
}

absl::StatusOr<Output> Score(const Checkpoint& checkpoint, const ScoreOptions& options,
                             const std::stop_token& stop) {
  const Config& config = checkpoint.config;
  const Progress& progress = checkpoint.progress;
  ASSIGN_OR_RETURN(const TaskInfo* task, FindTask(config.task));
  ASSIGN_OR_RETURN(const auto modes, ChooseModes(*task, options.modes));
  Policy policy(config, task->LayoutFor(config), ActingCompute(config));
  RETURN_IF_ERROR(Within("the checkpoint", policy.Load(checkpoint.tensors, kEvaluationPrefix)));
  if (!options.pictures.empty()) RETURN_IF_ERROR(MakeFolder(options.pictures));

  Log("evaluating ", options.episodes, " episodes in each mode");
  const Candidate candidate{
      config, *task, policy,
      options.appearances == "test" ? Appearances::kTest : Appearances::kValidation, options.seed};
  ASSIGN_OR_RETURN(const auto evaluation,
                   Evaluate(candidate, modes, options.episodes, AvailableCores(), stop));
  if (!options.pictures.empty()) RETURN_IF_ERROR(WriteShowcase(candidate, options.pictures, stop));

  Json json = DescribeRun(config, task->LayoutFor(config), progress);
  json["appearances"] = options.appearances;
  for (const proto::ModeScore& score : evaluation.modes()) {
    json["modes"][score.mode()] = {
        {"return", score.mean_return()},
        {"return_std", score.return_std()},
        {"success", score.has_success() ? Json(score.success()) : Json()},
        {"episodes", score.episodes()}};
  }
  const std::optional<double> retention = Retention(evaluation);
  json["retention"] = retention ? Json(*retention) : Json();
  const std::string title =
      absl::StrCat(config.task, ", ", config.algorithm, ", ", config.preset, ", seed ", config.seed,
                   ": ", progress.frames, " frames and ", progress.updates, " updates in ",
                   FormatDuration(progress.seconds));
  return Output{std::move(json), absl::StrCat(title, "\n\n", Table(evaluation), "\n",
                                              Notes(config, *task, options))};
}

}  // namespace deguv
