// Episodes are numbered, and played in rounds on one version of the weights. Once a round is wholly
// in the shards, its episodes enter the replay in order, each followed by the updates that it
// earns. So the numbers of episodes and updates are all the state that a checkpoint needs, and
// neither the budget nor the number of actors changes what is learned.

#include <map>
#include <set>

#include "common/console.h"
#include "learner/schedule.h"
#include "replay/chunk.h"

namespace deguv {
namespace {

constexpr int kRound = 8;  // Episodes. It is part of what a seed means.

// A round's leases. They never lapse, since the actors are the learner's own threads.
class Offers final : public Credit {
 public:
  void Add(const Lease& lease) {
    const std::scoped_lock lock(mutex_);
    leases_.push_back(lease);
    added_.notify_all();
  }
  [[nodiscard]] bool Diverged(uint64_t lease) const {
    const std::scoped_lock lock(mutex_);
    return diverged_.contains(lease);
  }

  std::vector<Lease> Grant(int wanted, absl::Time /*now*/, absl::Duration wait) override {
    std::unique_lock lock(mutex_);
    added_.wait_for(lock, absl::ToChronoNanoseconds(wait), [&] { return !leases_.empty(); });
    const auto end = leases_.begin() + std::min<int64_t>(wanted, std::ssize(leases_));
    std::vector<Lease> granted(leases_.begin(), end);
    leases_.erase(leases_.begin(), end);
    return granted;
  }
  void Renew(std::span<const uint64_t> /*leases*/, absl::Time /*now*/) override {}
  void Abandon(uint64_t lease, bool diverged) override {
    const std::scoped_lock lock(mutex_);
    if (diverged) diverged_.insert(lease);
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable added_;
  std::vector<Lease> leases_ ABSL_GUARDED_BY(mutex_);
  std::set<uint64_t> diverged_ ABSL_GUARDED_BY(mutex_);
};

class LockstepSchedule final : public Schedule {
 public:
  explicit LockstepSchedule(Parts parts)
      : parts_(std::move(parts)), counts_(parts_.start), saved_at_(counts_.transitions) {}

  Credit& credit() override { return offers_; }

  void Receive(Delivery delivery) override {
    for (Arrival& arrival : delivery.arrivals) {
      if (arrival.encoded)
        chunks_.try_emplace(arrival.encoded->lease(), *std::move(arrival.encoded));
    }
    if (loaded_ || !delivery.caught_up) return;
    loaded_ = true;
    while (!chunks_.empty() && chunks_.begin()->first < counts_.episodes)
      Admit(chunks_.extract(chunks_.begin()).mapped());
  }

  bool UpdateDue() override {
    while (loaded_ && !Owed() && !Collected() && (counts_.episodes % kRound > 0 || RoundPlayed())) {
      if (const auto next = chunks_.extract(counts_.episodes++)) {
        Admit(next.mapped());
        counts_.frames += next.mapped().frames();
        counts_.transitions += next.mapped().rewards_size();
      }
      offered_ = false;
    }
    return loaded_ && Owed();
  }

  void CountUpdate() override { ++counts_.updates; }
  [[nodiscard]] Counts counts() const override { return counts_; }
  [[nodiscard]] bool BudgetSpent() const override { return Collected() && !Owed(); }

 private:
  [[nodiscard]] bool Owed() const {
    return counts_.EarnAnUpdate(parts_.config) && (admitted_ || !loaded_);
  }
  [[nodiscard]] bool Collected() const {
    return parts_.config.frames > 0 && counts_.frames >= parts_.config.frames;
  }

  // Offers the round's missing episodes, the first time that it is asked.
  bool RoundPlayed() {
    const Config& config = parts_.config;
    std::vector<Lease> missing;
    int64_t transitions = counts_.transitions;
    for (int64_t id = counts_.episodes; id < counts_.episodes + kRound; ++id) {
      const Lease lease{static_cast<uint64_t>(id), EpisodeLength(config, parts_.horizon, id),
                        ActsAtRandom(config, transitions)};
      transitions += lease.transitions;
      if (!chunks_.contains(id) && !offers_.Diverged(id)) missing.push_back(lease);
    }
    if (!std::exchange(offered_, true)) {
      // Or the shards might evict what the last checkpoint's replay is made of.
      if (counts_.transitions - saved_at_ >= config.replay_capacity) {
        parts_.save();
        saved_at_ = counts_.transitions;
      }
      parts_.publish(/*wait=*/true);
      for (const Lease& lease : missing) offers_.Add(lease);
    }
    return missing.empty();
  }

  void Admit(const proto::Chunk& chunk) {
    const auto episode = DecodeChunk(chunk, parts_.layout);
    if (!episode.ok())
      return Log("skipped episode ", chunk.lease(), ": ", episode.status().message());
    parts_.admit(*episode);
    admitted_ = true;
  }

  const Parts parts_;
  Offers offers_;
  Counts counts_;
  int64_t saved_at_;
  std::map<int64_t, proto::Chunk> chunks_;  // By episode: those that await their turn.
  bool loaded_ = false, admitted_ = false, offered_ = false;
};

}  // namespace

std::unique_ptr<Schedule> MakeLockstepSchedule(Schedule::Parts parts) {
  return std::make_unique<LockstepSchedule>(std::move(parts));
}

// A checkpoint's replay and all that can follow it, should one shard get everything.
int64_t LockstepCapacity(const Config& config, int horizon) {
  return 2 * (config.replay_capacity + int64_t{2} * kRound * horizon);
}

}  // namespace deguv
