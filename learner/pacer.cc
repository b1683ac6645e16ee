#include "learner/pacer.h"

#include <algorithm>
#include <utility>

#include "common/console.h"

namespace deguv {
namespace {

constexpr int kEpochShift = 40;
constexpr absl::Duration kExpiryPeriod = absl::Seconds(1);

}  // namespace

Pacer::Pacer(Config config, int horizon, uint64_t epoch, const Counts& counts, Replay replay)
    : config_(std::move(config)),
      horizon_(horizon),
      first_id_(epoch << kEpochShift),
      counts_(counts),
      replay_(replay) {}

std::vector<Lease> Pacer::Grant(int wanted, absl::Time now, absl::Duration wait) {
  std::unique_lock lock(mutex_);
  if (now >= next_expiry_) Expire(now);
  if (wait > absl::ZeroDuration())
    room_made_.wait_for(lock, absl::ToChronoNanoseconds(wait), [&] { return Room() > 0; });

  std::vector<Lease> leases;
  while (std::ssize(leases) < wanted && Room() > 0) {
    const auto transitions =
        static_cast<int>(std::min<int64_t>(Room(), EpisodeLength(config_, horizon_, granted_)));
    leases.push_back({.id = first_id_ + granted_++,
                      .transitions = transitions,
                      .random_actions = ActsAtRandom(config_, Promised())});
    held_[leases.back().id] = {transitions, now + kLeaseTerm};
    leased_ += transitions;
  }
  return leases;
}

void Pacer::Renew(std::span<const uint64_t> leases, absl::Time now) {
  const std::scoped_lock lock(mutex_);
  for (const uint64_t lease : leases) {
    if (const auto found = held_.find(lease); found != held_.end())
      found->second.deadline = now + kLeaseTerm;
  }
}

void Pacer::Abandon(uint64_t lease, bool /*diverged*/) {
  const std::scoped_lock lock(mutex_);
  Release(lease);
}

void Pacer::Settle(std::span<const uint64_t> leases, int64_t frames, int64_t transitions,
                   Replay replay) {
  const std::scoped_lock lock(mutex_);
  counts_.frames = frames;
  counts_.transitions = transitions;
  if (std::exchange(replay_, replay) != replay) room_made_.notify_all();
  for (const uint64_t lease : leases) Release(lease);
}

void Pacer::CountUpdate() {
  const std::scoped_lock lock(mutex_);
  ++counts_.updates;
  if (Room() > 0) room_made_.notify_one();
}

Counts Pacer::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

bool Pacer::UpdateDue() const {
  const std::scoped_lock lock(mutex_);
  return replay_ == Replay::kReady && counts_.EarnAnUpdate(config_);
}

bool Pacer::BudgetSpent() const {
  const std::scoped_lock lock(mutex_);
  const bool owed =
      counts_.EarnAnUpdate(config_) && !config_.free_running && replay_ != Replay::kEmpty;
  return config_.frames > 0 && counts_.frames + config_.action_repeat > config_.frames && !owed;
}

int64_t Pacer::Room() const {
  // What the next update needs, so that even the narrowest window cannot stall the run.
  const int64_t paced = std::max<int64_t>(0, counts_.updates + 1 - config_.opening_updates);
  const double needed = config_.random_transitions + paced / config_.update_ratio;
  const bool wanted = config_.free_running || Promised() < needed + config_.credit_window ||
                      (replay_ == Replay::kEmpty && leased_ == 0);
  if (!wanted || replay_ == Replay::kLoading) return 0;
  if (config_.frames == 0) return horizon_;
  return std::max<int64_t>(0, (config_.frames - counts_.frames) / config_.action_repeat - leased_);
}

void Pacer::Release(uint64_t lease) {
  if (const auto released = held_.extract(lease)) leased_ -= released.mapped().transitions;
  if (Room() > 0) room_made_.notify_one();
}

void Pacer::Expire(absl::Time now) {
  next_expiry_ = now + kExpiryPeriod;
  const size_t lapsed = std::erase_if(held_, [&](const auto& lease) {
    if (lease.second.deadline >= now) return false;
    leased_ -= lease.second.transitions;
    return true;
  });
  if (lapsed > 0)
    Log("took back the credit for ", lapsed, " episode(s) that reached no shard in time");
}

}  // namespace deguv
