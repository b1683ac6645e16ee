#include "learner/monitor.h"

#include "absl/strings/str_format.h"
#include "common/console.h"
#include "common/metrics.h"
#include "common/status.h"
#include "common/text.h"
#include "learner/credit.h"
#include "media/image_file.h"

namespace deguv {
namespace {

constexpr size_t kRecentEpisodes = 50;
constexpr size_t kRecentReports = 20;

const std::map<std::string, std::string> kHelp = {
    {"actor_loss", "Falls as the critic's values rise"},
    {"alpha", "SAC's temperature; steady growth means that target_entropy is out of reach"},
    {"auxiliary_loss",
     "For InfoNCE and CURL, near log(batch_size) the features tell nothing apart"},
    {"critic_loss", "Growth without bound means that the values diverge"},
    {"episode_return", "Mean of recent training episodes, with exploration noise"},
    {"episode_success", "Share of those that ended in success"},
    {"frames_per_second", "Control steps acknowledged; 0 means that no actor reaches a shard"},
    {"mask_mean", "Mean of the mask; at 0 the policy is blind and cannot recover"},
    {"mask_saturation", "Share of the mask at 0 or 1; at 1 the masker gets no gradient"},
    {"policy_lag_updates", "Updates from an episode's first weights to its arrival"},
    {"seconds", "Time spent training, over all starts"},
    {"target_q", "Mean target of the critic; it should stay below the most that can be earned"},
    {"temperature_loss", "Positive while the entropy is above its target"},
    {"transitions", "Decisions acknowledged by the shards"},
    {"updates", "Gradient updates made"},
    {"updates_per_second", "Below the speed of `bench update`, the learner waits for actors"},
};

std::string OrDash(double value, int decimals, const char* unit = "") {
  return std::isfinite(value) ? absl::StrFormat("%.*f%s", decimals, value, unit) : "-";
}

// A row for each mode: the colour, and then the mask.
absl::Status WriteThumbnails(const proto::Evaluation& evaluation, const Path& folder) {
  const int side = static_cast<int>(std::sqrt(evaluation.modes(0).thumbnail().size() / 4));
  if (side == 0) return absl::OkStatus();
  const size_t plane = static_cast<size_t>(side) * side;
  Image sheet(2 * side, side * evaluation.modes_size());
  for (int row = 0; row < evaluation.modes_size(); ++row) {
    const std::string& planes = evaluation.modes(row).thumbnail();
    if (planes.size() != 4 * plane) return Invalid("an evaluator's thumbnails differ in size");
    const std::string mask = planes.substr(3 * plane);
    int x = 0;
    for (const std::string& rgb : {planes, absl::StrCat(mask, mask, mask)}) {
      Paste(FromPlanes({reinterpret_cast<const uint8_t*>(rgb.data()), 3 * plane}, side), x,
            row * side, /*zoom=*/1, sheet);
      x += side;
    }
  }
  RETURN_IF_ERROR(MakeFolder(folder));
  return WritePng(folder / absl::StrCat(evaluation.version().frames(), ".png"), sheet);
}

}  // namespace

Monitor::Monitor(Config config, const Path& run_dir, const Progress& start)
    : config_(std::move(config)),
      thumbnails_(run_dir / "masks"),
      training_(run_dir, "training", start.epoch),
      evaluation_(run_dir, "evaluation", start.epoch),
      history_{start},

      line_due_(absl::Seconds(ConsoleIsTerminal() ? 0 : 10)),
      row_due_(absl::Seconds(5)) {}

void Monitor::RecordEpisode(const proto::ChunkSummary& episode, int64_t updates) {
  // After a crash, the learner may be behind the weights that acted.
  const double lag = std::max(0.0, updates - static_cast<double>(episode.policy_version()));
  episodes_.push_back({.total = episode.total_reward(),
                       .success = episode.has_success() ? episode.success() : NAN,
                       .lag = lag});
  if (episodes_.size() > kRecentEpisodes) episodes_.pop_front();
}

void Monitor::RecordEvaluation(const proto::Evaluation& evaluation) {
  Scalars row = {{"updates", evaluation.version().updates()}};
  std::string line = absl::StrCat("validation at ", evaluation.version().frames(), " frames:");
  for (const proto::ModeScore& score : evaluation.modes()) {
    row[score.mode() + "_return"] = score.mean_return();
    row[score.mode() + "_success"] = score.has_success() ? score.success() : NAN;
    if (score.has_mask()) row[score.mode() + "_coverage"] = score.mask().coverage();
    absl::StrAppendFormat(&line, "  %s %.1f", score.mode(), score.mean_return());
    Gauge(
        "evaluation_return",
        "On the validation appearances; far below mode train, the policy leans on the scene's look",
        {{"mode", score.mode()}})
        .Set(score.mean_return());
    if (!score.has_success()) continue;
    Gauge("evaluation_success", "The share of those episodes that ended in success",
          {{"mode", score.mode()}})
        .Set(score.success());
  }
  Log(line);
  absl::Status status =
      evaluation_.Append(static_cast<int64_t>(evaluation.version().frames()), row);
  status.Update(WriteThumbnails(evaluation, thumbnails_));
  if (!status.ok()) Log(status.message());
}

void Monitor::Report(const Progress& now, const Agent& agent, bool end) {
  Scalars summary = Summarise(now);
  summary.merge(agent.Statistics());
  history_.push_back(now);
  if (history_.size() > kRecentReports) history_.pop_front();

  Gauge("learner_frames", "Control steps acknowledged by the shards").Set(now.frames);
  Gauge("learner_nonfinite", "1 once a loss or gradient was not finite; the run then ends")
      .Set(!agent.CheckHealth().ok());
  for (const auto& [name, value] : summary) Gauge("learner_" + name, kHelp.at(name)).Set(value);
  if (end) {
    ShowProgress("");
    Log(ProgressLine(now, summary));
  } else if (line_due_.Due()) {
    ShowProgress(ProgressLine(now, summary));
  }
  if (!row_due_.Due() && !end) return;
  const absl::Status appended = training_.Append(now.frames, summary);
  if (!std::exchange(rows_fail_, !appended.ok()) && rows_fail_)
    Log("the learning curves have a gap: ", appended.message());
}

double Monitor::Mean(double Played::* field) const {
  double sum = 0;
  for (const Played& played : episodes_) sum += played.*field;
  return sum / episodes_.size();
}

Scalars Monitor::Summarise(const Progress& now) const {
  const auto rate = [&](int64_t Progress::* field) {
    return (now.*field - history_.front().*field) / (now.seconds - history_.front().seconds);
  };
  return {{"seconds", now.seconds},
          {"transitions", now.transitions},
          {"updates", now.updates},
          {"frames_per_second", rate(&Progress::frames)},
          {"updates_per_second", rate(&Progress::updates)},
          {"episode_return", Mean(&Played::total)},
          {"episode_success", Mean(&Played::success)},
          {"policy_lag_updates", Mean(&Played::lag)}};
}

std::string Monitor::ProgressLine(const Progress& now, const Scalars& summary) const {
  double left = config_.minutes > 0 ? 60 * config_.minutes - now.seconds : INFINITY;
  if (config_.frames > 0 && config_.free_running) {
    left = std::min(left, (config_.frames - now.frames) / summary.at("frames_per_second"));
  } else if (config_.frames > 0) {
    // Frames come in bursts, and the run ends with its last update, so updates are the better
    // clock.
    const double transitions =
        now.transitions + static_cast<double>(config_.frames - now.frames) / config_.action_repeat;
    const double updates = EarnedUpdates(config_, transitions) - now.updates;
    left = std::min(left, updates < 1 ? 0 : updates / summary.at("updates_per_second"));
  }
  const double update_rate = summary.at("updates_per_second");
  return absl::StrFormat(
      "%d frames | %s frames/s | %s updates/s | return %s | success %s | %s left", now.frames,
      OrDash(summary.at("frames_per_second"), 0), OrDash(update_rate, update_rate < 10 ? 2 : 0),
      OrDash(summary.at("episode_return"), 1), OrDash(100 * summary.at("episode_success"), 0, "%"),
      std::isfinite(left) ? FormatDuration(std::max(0.0, left)) : "-");
}

}  // namespace deguv
