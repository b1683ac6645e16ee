#include "learner/lookout.h"

#include <cmath>

#include "absl/time/clock.h"
#include "common/console.h"
#include "common/metrics.h"
#include "learner/diagnosis.h"

namespace deguv {
namespace {

constexpr size_t kRecentLooks = 10;
constexpr absl::Duration kStallWorthMentioning = absl::Seconds(5);
constexpr absl::Duration kReminderPeriod = absl::Seconds(30);

prometheus::Counter& WaitSeconds(const std::string& cause) {
  return Counter("learner_wait_seconds_total",
                 "Time with no update to make; if that for actors grows, add some",
                 {{"cause", cause}});
}

}  // namespace

Lookout::Lookout(const Config& config, absl::Duration patience)
    : batch_size_(config.batch_size),
      patience_(patience),
      next_mention_(absl::Now() + kStallWorthMentioning) {
  for (const char* cause : {"loading", "shards", "actors"}) WaitSeconds(cause);
  Gauge("learner_update_ratio_setting", "The key update_ratio").Set(config.update_ratio);
  Gauge("learner_has_masker", "0 if the mask is all ones by design").Set(config.masker != "none");
}

void Lookout::RecordWait(absl::Duration waited) {
  waited_ += waited;
  WaitSeconds(cause_).Increment(absl::ToDoubleSeconds(waited));
}

absl::Status Lookout::Look(const Sight& sight) {
  const absl::Time now = absl::Now();
  const Progress& progress = sight.progress;
  // Counts jump as the shards are met, and that is no rate.
  if (status().phase() == proto::RunStatus::LOADING) history_.clear();
  if (!history_.empty() && (progress.updates > history_.back().progress.updates ||
                            progress.frames > history_.back().progress.frames))
    next_mention_ = now + kStallWorthMentioning;
  history_.push_back({now, progress, waited_, loaded_});
  if (history_.size() > kRecentLooks) history_.pop_front();
  const Moment& then = history_.front();
  const double seconds = std::max(1e-9, absl::ToDoubleSeconds(now - then.time));

  proto::RunStatus status;
  status.set_phase(sight.phase);
  status.set_frames(progress.frames);
  status.set_transitions(progress.transitions);
  status.set_lost_transitions(progress.lost_transitions);
  status.set_updates(progress.updates);
  status.set_frames_per_second((progress.frames - then.progress.frames) / seconds);
  status.set_updates_per_second((progress.updates - then.progress.updates) / seconds);
  status.set_waiting(history_.size() > 1 ? absl::ToDoubleSeconds(waited_ - then.waited) / seconds
                                         : 1);
  status.set_policy_lag(std::isnan(sight.policy_lag) ? 0 : sight.policy_lag);
  status.set_actors(sight.workers.actors);
  status.set_playing_actors(sight.workers.playing);
  status.set_evaluators(sight.workers.evaluators);
  for (const ShardView& view : sight.shards) {
    proto::RunStatus::Shard& shard = *status.add_shards();
    shard.set_address(view.address);
    shard.set_up(view.up);
    shard.set_transitions(view.held.transitions);
    shard.set_bytes(view.held.bytes);
    shard.set_problem(view.problem);
  }
  status.set_limit(Diagnose(status));
  Export(sight, status);
  {
    const std::scoped_lock lock(mutex_);
    status_ = status;
  }

  if (sight.phase == proto::RunStatus::FINISHED) return absl::OkStatus();
  if (now > next_mention_) {
    Log(status.limit());
    next_mention_ = now + kReminderPeriod;
  }
  const bool can_store = CanStore(status);
  cause_ = !can_store ? "shards" : sight.phase == proto::RunStatus::LOADING ? "loading" : "actors";
  // From the first failure, so that time spent suspended does not count.
  give_up_ = can_store ? std::nullopt : std::optional(give_up_.value_or(now + patience_));
  if (give_up_ && now > *give_up_) return absl::UnavailableError("gave up. " + status.limit());
  return absl::OkStatus();
}

proto::RunStatus Lookout::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void Lookout::Export(const Sight& sight, const proto::RunStatus& status) const {
  const Moment& then = history_.front();
  const auto updates = static_cast<double>(sight.progress.updates - then.progress.updates);
  const auto set = [](const std::string& name, const std::string& help, double value) {
    Gauge("learner_" + name, help).Set(value);
  };
  set("finished", "1 once the budget is spent", sight.phase == proto::RunStatus::FINISHED);
  set("actors", "Actors that have called in the last ten seconds", status.actors());
  set("playing_actors", "Those that hold credit; the others add nothing", status.playing_actors());
  set("lost_transitions", "Acknowledged, and then missing from the shards",
      status.lost_transitions());
  set("resident_transitions", "Transitions in the learner's memory", sight.resident);
  set("update_ratio", "Recent updates per transition; below its setting if actors run free",
      updates / (sight.progress.transitions - then.progress.transitions));
  set("sample_reuse",
      "Times that a transition is sampled for each time that it is loaded; rotation lowers it",
      updates * batch_size_ / (loaded_ - then.loaded));
  for (const auto& shard : status.shards()) {
    Gauge("learner_shard_up", "1 while the shard answers and can store",
          {{"shard", shard.address()}})
        .Set(shard.up() && shard.problem().empty());
  }
}

}  // namespace deguv
