#include "learner/diagnosis.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace deguv {
namespace {

constexpr double kWaitingThatLimits = 0.1;

bool Sound(const proto::RunStatus::Shard& shard) { return shard.up() && shard.problem().empty(); }

std::string Limit(const proto::RunStatus& status) {
  const double waiting = 100 * status.waiting();
  if (!CanStore(status)) return "The run waits for the replay: no shard can store transitions.";
  if (status.phase() == proto::RunStatus::LOADING)
    return "The learner is finding its shards, and loading what they hold.";
  if (status.actors() == 0) return "The run waits for actors: none is connected.";
  if (status.waiting() < kWaitingThatLimits) {
    return absl::StrFormat(
        "The learner limits the run: it is busy %.0f%% of the time, so more actors would bring no "
        "more updates.",
        100 - waiting);
  }
  if (status.frames_per_second() == 0) {
    return absl::StrFormat(
        "The run waits for episodes: none has arrived lately from the %d actor(s). If that lasts, "
        "their logs say why.",
        status.actors());
  }
  if (2 * status.playing_actors() < status.actors()) {
    return absl::StrFormat(
        "Credit limits the run: the learner waits %.0f%% of the time, yet only %d of %d actors "
        "hold any. Raise credit_window.",
        waiting, status.playing_actors(), status.actors());
  }
  return absl::StrFormat(
      "The actors limit the run: the learner waits for them %.0f%% of the time. Add actors.",
      waiting);
}

}  // namespace

bool CanStore(const proto::RunStatus& status) {
  return std::ranges::any_of(status.shards(), Sound);
}

std::string Diagnose(const proto::RunStatus& status) {
  if (status.phase() == proto::RunStatus::FINISHED) return "The run has finished.";
  std::string text = Limit(status);
  for (const auto& shard : status.shards()) {
    if (Sound(shard)) continue;
    absl::StrAppendFormat(&text, " The shard at %s %s (%s).", shard.address(),
                          shard.up() ? "cannot store" : "is down", shard.problem());
  }
  return text;
}

}  // namespace deguv
