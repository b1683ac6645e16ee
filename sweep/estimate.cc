#include "sweep/estimate.h"

#include "common/config_keys.h"
#include "common/console.h"
#include "common/status.h"
#include "common/table.h"
#include "learner/credit.h"
#include "sweep/child.h"

namespace deguv {
namespace {

// What the cost of an update depends on: the keys that are not text or rates, and the parts.
std::string KindOfUpdate(Config config) {
  config.task = config.train_mode = config.room = config.reward = "";
  config.seed = config.noise_transitions = config.episode_frames = 0;
  std::string kind = config.device + config.precision;
  for (const ConfigKey& key : ConfigKeys()) {
    if (!key.may_change && !std::holds_alternative<double Config::*>(key.member))
      absl::StrAppend(&kind, key.Text(config), " ");
  }
  return kind;
}

}  // namespace

absl::StatusOr<nlohmann::json> Estimator::Measure(const std::string& part, const std::string& kind,
                                                  const PlannedRun& run,
                                                  const std::stop_token& stop) {
  nlohmann::json& result = results_[{part, kind}];
  if (!result.is_null()) return result;
  ShowProgress(absl::StrCat("timing the ", part, " of ", run.name));
  std::vector<std::string> command = {
      OwnProgram(), "bench", part,       "--json",
      "--seconds",  "1",     "--preset", run.experiment.config.preset};
  std::ranges::move(run.Arguments(), std::back_inserter(command));
  command.insert(command.end(), {"--set", "overlay_images=16", "--set", "environments=1", "--set",
                                 "lockstep=false"});
  ASSIGN_OR_RETURN(const std::string output, Within("timing " + run.name, RunChild(command, stop)));
  ShowProgress("");
  return result = nlohmann::json::parse(output);
}

absl::StatusOr<Cost> Estimator::Estimate(const PlannedRun& run, const Path& folder,
                                         const std::stop_token& stop) {
  const auto& [config, task] = run.experiment;
  ASSIGN_OR_RETURN(const auto update, Measure("update", KindOfUpdate(config), run, stop));
  ASSIGN_OR_RETURN(
      const auto actor,
      Measure("actor", absl::StrCat(config.task, config.preset, config.image_size), run, stop));
  const double per_update = update["seconds_per_update"];
  const double per_frame = 1 / actor["frames_per_second"].get<double>();
  const bool on_gpu = update["compute"].get<std::string>().starts_with("cuda");

  const double modes = task->modes.size();
  const auto snapshots = [&](double frames) {
    return config.eval_every > 0 ? frames / config.eval_every : 0;
  };
  const auto seconds_for = [&](double frames) {
    const double validated = snapshots(frames) * config.eval_episodes *
                             (config.eval_modes == "all" ? modes : 1) * task->horizon;
    const double playing = (frames + validated) * per_frame / cores_;
    const double learning = EarnedUpdates(config, frames / config.action_repeat) * per_update;
    return on_gpu ? std::max(playing, learning) : playing + learning;
  };
  constexpr double kLongRun = 1e9;
  double frames = config.frames > 0 ? config.frames : INFINITY;
  if (config.minutes > 0)
    frames = std::min(frames, 60 * config.minutes * kLongRun / seconds_for(kLongRun));
  const Table curves = ReadTable(folder / "training.csv").value_or(Table());
  const double done = curves.rows.empty() ? 0 : Scalars(curves.rows.back())["frames"];

  const double late = snapshots(frames) * config.scored_share;
  const double scored = std::max(1.0, late) * config.final_episodes *
                        run.experiment.FinalModes().size() * task->horizon;
  const double held = std::min<double>(config.replay_capacity, frames / config.action_repeat);
  return Cost{.seconds = std::max(0.0, seconds_for(frames) - seconds_for(done)) +
                         scored * per_frame / cores_,
              .kept_bytes = 2 * update["checkpoint_bytes"].get<double>() +
                            late * update["policy_bytes"].get<double>(),
              .replay_bytes = held * actor["bytes_per_transition"].get<double>()};
}

}  // namespace deguv
