#include "cli/scores.h"

#include "absl/strings/str_format.h"
#include "actor/showcase.h"
#include "common/console.h"
#include "common/machine.h"
#include "common/text.h"
#include "learner/agent.h"

namespace deguv {
namespace {

using Pictures = std::map<std::string, std::string>;  // By mode.

std::string Table(const proto::Evaluation& evaluation) {
  const auto train = std::ranges::find(evaluation.modes(), "train", &proto::ModeScore::mode);
  const std::optional<double> retention = Retention(evaluation);
  int width = 8;
  for (const proto::ModeScore& score : evaluation.modes())
    width = std::max<int>(width, score.mode().size());
  std::string table = absl::StrFormat("%-*s %8s %7s %8s %10s\n", width, "mode", "return", "std",
                                      "success", "retention");
  for (const proto::ModeScore& score : evaluation.modes()) {
    absl::StrAppendFormat(
        &table, "%-*s %8.1f %7.1f %8s %10s\n", width, score.mode(), score.mean_return(),
        score.return_std(),
        score.has_success() ? absl::StrFormat("%.0f%%", 100 * score.success()) : "-",
        retention && score.mode() != "train"
            ? absl::StrFormat("%.3f", score.mean_return() / train->mean_return())
            : "-");
  }
  if (retention) absl::StrAppendFormat(&table, "%-*s %36.3f\n", width, "mean", *retention);
  return table;
}

std::string Notes(const Experiment& experiment, const ScoreOptions& options,
                  const Pictures& pictures) {
  const auto& [config, task] = experiment;
  std::string others;
  for (const auto& [mode, source] : pictures) {
    if (source != kBuiltIn) absl::StrAppend(&others, "The pictures of ", mode, ": ", source, ".\n");
  }
  std::string notes = absl::StrCat(options.episodes, " episodes of ", task->horizon,
                                   " steps per mode, on the ", others.empty() ? "built-in " : "",
                                   config.appearances, " appearances.\n", others);
  if (task->has_arm && config.controller == "osc_position")
    notes += "The hand's orientation is held (osc_position), where the papers control it.\n";
  if (config.command_history || task->HasProprioception(config)) {
    absl::StrAppend(&notes, "The policy reads pictures",
                    config.command_history ? " and its own past commands" : "",
                    task->HasProprioception(config) ? ", with" : ", with no", " proprioception.\n");
  }
  if (!options.pictures.empty()) {
    absl::StrAppend(&notes, "Colour, depth, mask and masked view, a row for each mode: ",
                    (options.pictures / "masks.png").string(), " and masks.mp4\n");
  }
  return notes;
}

}  // namespace

Json DescribeRun(const Config& config, const TaskInfo& task, const Progress& progress) {
  return {{"task", config.task},
          {"algorithm", config.algorithm},
          {"preset", config.preset},
          {"seed", config.seed},
          {"action_size", task.action_size(config)},
          {"proprioception", task.HasProprioception(config)},
          {"command_history", config.command_history},
          {"frames", progress.frames},
          {"updates", progress.updates},
          {"wall_seconds", progress.seconds}};
}

absl::StatusOr<Output> Score(const Checkpoint& checkpoint, const Experiment& experiment,
                             const ScoreOptions& options, const std::stop_token& stop) {
  const auto& [config, task] = experiment;
  const Progress& progress = checkpoint.progress;
  ASSIGN_OR_RETURN(const auto modes, experiment.ChooseModes(options.modes));
  ASSIGN_OR_RETURN(const Pictures pictures, experiment.TryModes(modes));
  Policy policy(config, task->LayoutFor(config), ActingCompute(config));
  RETURN_IF_ERROR(Within("the checkpoint", policy.Load(checkpoint.tensors, kEvaluationPrefix)));
  if (!options.pictures.empty()) RETURN_IF_ERROR(MakeFolder(options.pictures));

  Log("evaluating ", options.episodes, " episodes in each mode");
  const Candidate candidate{config, *task, policy, experiment.appearances(), config.seed};
  ASSIGN_OR_RETURN(const auto evaluation,
                   Evaluate(candidate, modes, options.episodes, AvailableCores(), stop));
  if (!options.pictures.empty())
    RETURN_IF_ERROR(WriteShowcase(candidate, modes, options.pictures, stop));

  Json json = DescribeRun(checkpoint.config, *task, progress);
  json["appearances"] = config.appearances;
  for (const proto::ModeScore& score : evaluation.modes()) {
    json["modes"][score.mode()] = {
        {"return", score.mean_return()},
        {"return_std", score.return_std()},
        {"success", score.has_success() ? Json(score.success()) : Json()},
        {"episodes", score.episodes()},
        {"pictures", pictures.at(score.mode())}};
  }
  if (pictures.contains("distracting_cs"))
    json["modes"]["distracting_cs"]["intensity"] = config.intensity;
  const std::optional<double> retention = Retention(evaluation);
  json["retention"] = retention ? Json(*retention) : Json();
  const std::string title =
      absl::StrCat(config.task, ", ", config.algorithm, ", ", config.preset, ", seed ",
                   checkpoint.config.seed, ": ", progress.frames, " frames and ", progress.updates,
                   " updates in ", FormatDuration(progress.seconds));
  return Output{std::move(json), absl::StrCat(title, "\n\n", Table(evaluation), "\n",
                                              Notes(experiment, options, pictures))};
}

}  // namespace deguv
