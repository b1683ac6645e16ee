#include "cli/scores.h"

#include "absl/strings/str_format.h"
#include "actor/showcase.h"
#include "common/console.h"
#include "common/machine.h"
#include "common/retention.h"
#include "common/text.h"
#include "learner/snapshots.h"
#include "media/video_writer.h"

namespace deguv {
namespace {

using Pictures = std::map<std::string, std::string>;  // By mode.

std::optional<double> RetentionOf(const proto::Evaluation& evaluation) {
  std::map<std::string, double> returns;
  std::optional<double> success;
  for (const proto::ModeScore& score : evaluation.modes()) {
    returns[score.mode()] = score.mean_return();
    if (score.mode() == "train" && score.has_success()) success = score.success();
  }
  return Retention(returns, success);
}

Json OrNull(bool has, double value) { return has ? Json(value) : Json(); }

Json DescribeMode(const proto::ModeScore& score, const std::string& pictures) {
  Json json = {{"return", score.mean_return()},
               {"return_std", score.return_std()},
               {"success", OrNull(score.has_success(), score.success())},
               {"episodes", score.episodes()},
               {"pictures", pictures}};
  if (const proto::MaskScore& mask = score.mask(); score.has_mask()) {
    json["mask"] = {{"coverage", mask.coverage()},
                    {"robot", OrNull(mask.has_robot(), mask.robot())},
                    {"gripper", OrNull(mask.has_gripper(), mask.gripper())},
                    {"objects", OrNull(mask.has_objects(), mask.objects())},
                    {"background", OrNull(mask.has_background(), mask.background())}};
  }
  return json;
}

std::string MaskNote(const proto::ModeScore& score) {
  if (!score.has_mask()) return "";
  const proto::MaskScore& mask = score.mask();
  std::string note = absl::StrFormat("In %s the mask keeps %.0f%% of the picture", score.mode(),
                                     100 * mask.coverage());
  if (mask.has_robot()) absl::StrAppendFormat(&note, ", %.0f%% of the robot", 100 * mask.robot());
  if (mask.has_gripper())
    absl::StrAppendFormat(&note, ", %.0f%% of its gripper", 100 * mask.gripper());
  if (mask.has_objects())
    absl::StrAppendFormat(&note, ", %.0f%% of the objects", 100 * mask.objects());
  return note + ".\n";
}

std::string Table(const proto::Evaluation& evaluation) {
  const auto train = std::ranges::find(evaluation.modes(), "train", &proto::ModeScore::mode);
  const std::optional<double> retention = RetentionOf(evaluation);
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
                  const Pictures& pictures, size_t snapshots) {
  const auto& [config, task] = experiment;
  std::string others;
  for (const auto& [mode, source] : pictures) {
    if (source != kBuiltIn) absl::StrAppend(&others, "The pictures of ", mode, ": ", source, ".\n");
  }
  const std::string where =
      IsRemoteTask(task->name)
          ? ""
          : absl::StrCat(" per mode, on the ", others.empty() ? "built-in " : "",
                         config.appearances, " appearances");
  std::string notes = absl::StrCat(options.episodes, " episodes of ", task->horizon, " steps",
                                   where, ".\n", others);
  if (snapshots > 0)
    absl::StrAppend(&notes, "So for each of ", snapshots, " snapshots from the last ",
                    100 * config.scored_share, "% of training.\n");
  if (task->has_arm && config.controller == "osc_position")
    notes += "The hand's orientation is held (osc_position), where the papers control it.\n";
  if (config.command_history || task->HasProprioception(config)) {
    absl::StrAppend(&notes, "The policy reads pictures",
                    config.command_history ? " and its own past commands" : "",
                    task->HasProprioception(config) ? ", with" : ", with no", " proprioception.\n");
  }
  if (!options.pictures.empty()) {
    absl::StrAppend(&notes, "Colour, depth, mask and masked view, a row for each mode: ",
                    (options.pictures / "masks.png").string(),
                    CanWriteVideo() ? " and masks.mp4\n" : "\n");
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
  if (config.scored_share > checkpoint.config.scored_share)
    return Refused("the run keeps snapshots for a scored_share of only ",
                   checkpoint.config.scored_share);
  ASSIGN_OR_RETURN(const auto modes, experiment.ChooseModes(options.modes));
  ASSIGN_OR_RETURN(const Pictures pictures, experiment.TryModes(modes));
  Policy policy(config, task->LayoutFor(config), ActingCompute(config));
  if (!options.pictures.empty()) RETURN_IF_ERROR(MakeFolder(options.pictures));

  const Candidate candidate{
      config, *task,
      options.exported != nullptr ? PlayerOf(*options.exported) : PlayerOf(policy, config),
      experiment.appearances(), config.seed};
  Scorecard scorecard(modes);
  const auto play = [&](const Checkpoint& weights) {
    if (options.exported == nullptr)
      RETURN_IF_ERROR(Within("the checkpoint", policy.Load(weights.tensors, kEvaluationPrefix)));
    Log("evaluating ", options.episodes, " episodes in each mode, at ", weights.progress.frames,
        " frames");
    return scorecard.Play(candidate, options.episodes, AvailableCores(), stop);
  };
  const std::vector<Path> snapshots =
      ScoredSnapshots(options.run_dir, config.scored_share, progress.frames);
  for (const Path& path : snapshots) {
    ASSIGN_OR_RETURN(const Checkpoint snapshot, ReadCheckpoint(path));
    RETURN_IF_ERROR(play(snapshot));
  }
  if (snapshots.empty()) RETURN_IF_ERROR(play(checkpoint));
  const proto::Evaluation evaluation = scorecard.Summary();
  if (!options.pictures.empty())
    RETURN_IF_ERROR(WriteShowcase(candidate, modes, options.pictures, stop));

  Json json = DescribeRun(checkpoint.config, *task, progress);
  json["appearances"] = config.appearances;
  json["snapshots"] = snapshots.size();
  for (const proto::ModeScore& score : evaluation.modes())
    json["modes"][score.mode()] = DescribeMode(score, pictures.at(score.mode()));
  if (pictures.contains("distracting_cs"))
    json["modes"]["distracting_cs"]["intensity"] = config.intensity;
  const std::optional<double> retention = RetentionOf(evaluation);
  json["retention"] = retention ? Json(*retention) : Json();
  const std::string title =
      absl::StrCat(config.task, ", ", config.algorithm, ", ", config.preset, ", seed ",
                   checkpoint.config.seed, ": ", progress.frames, " frames and ", progress.updates,
                   " updates in ", FormatDuration(progress.seconds));
  return Output{std::move(json),
                absl::StrCat(title, "\n\n", Table(evaluation), "\n", MaskNote(evaluation.modes(0)),
                             Notes(experiment, options, pictures, snapshots.size()))};
}

}  // namespace deguv
