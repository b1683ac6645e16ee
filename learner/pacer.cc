#include "learner/pacer.h"

#include <algorithm>

namespace deguv {
namespace {

constexpr int kEpochShift = 40;

bool Earned(const Config& config, const Counts& counts) {
  return counts.updates + 1 <=
         (counts.transitions - config.random_transitions) * config.update_ratio;
}

}  // namespace

int EpisodeLength(const Config& config, int horizon, int64_t episode) {
  const bool is_long =
      config.long_episode_every > 0 && (episode + 1) % config.long_episode_every == 0;
  const int wanted = is_long ? config.long_episode_frames : config.episode_frames;
  const int frames = wanted > 0 ? std::min(wanted, horizon) : horizon;
  return (frames + config.action_repeat - 1) / config.action_repeat;
}

Pacer::Pacer(Config config, int horizon, uint64_t epoch, const Counts& counts)
    : config_(std::move(config)),
      horizon_(horizon),
      first_id_(epoch << kEpochShift),
      counts_(counts) {}

std::vector<Lease> Pacer::Grant(int wanted, absl::Time now, absl::Duration wait) {
  std::unique_lock lock(mutex_);
  std::erase_if(held_, [&](const auto& lease) {
    if (lease.second.deadline >= now) return false;
    leased_ -= lease.second.transitions;
    return true;
  });
  if (wait > absl::ZeroDuration())
    room_made_.wait_for(lock, absl::ToChronoNanoseconds(wait), [&] { return Room() > 0; });

  std::vector<Lease> leases;
  while (std::ssize(leases) < wanted && Room() > 0) {
    const auto transitions =
        static_cast<int>(std::min<int64_t>(Room(), EpisodeLength(config_, horizon_, granted_)));
    leases.push_back({.id = first_id_ + granted_++,
                      .transitions = transitions,
                      .random_actions = Promised() < config_.random_transitions});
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

void Pacer::Abandon(uint64_t lease) {
  const std::scoped_lock lock(mutex_);
  Release(lease);
}

void Pacer::Settle(uint64_t lease, int64_t frames, int64_t transitions) {
  const std::scoped_lock lock(mutex_);
  counts_.frames = frames;
  counts_.transitions = transitions;
  Release(lease);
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

bool Pacer::UpdateEarned() const { return Earned(config_, counts()); }

bool Pacer::BudgetSpent() const {
  const Counts now = counts();
  return config_.frames > 0 && now.frames + config_.action_repeat > config_.frames &&
         !Earned(config_, now);
}

int64_t Pacer::Room() const {
  // What the next update needs, so that even the narrowest window cannot stall the run.
  const double needed = config_.random_transitions + (counts_.updates + 1) / config_.update_ratio;
  if (Promised() >= needed + config_.credit_window) return 0;
  if (config_.frames == 0) return horizon_;
  return std::max<int64_t>(0, (config_.frames - counts_.frames) / config_.action_repeat - leased_);
}

void Pacer::Release(uint64_t lease) {
  if (const auto released = held_.extract(lease)) leased_ -= released.mapped().transitions;
  if (Room() > 0) room_made_.notify_one();
}

}  // namespace deguv
