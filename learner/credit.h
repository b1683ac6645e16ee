// Permission to play episodes, as the learner's service hands it out.
#pragma once

#include <span>
#include <vector>

#include "absl/time/time.h"
#include "common/config.h"

namespace deguv {

struct Lease {
  uint64_t id;
  int transitions;
  bool random_actions;
};

// Thread-safe.
class Credit {
 public:
  virtual ~Credit() = default;

  // Grants as many as `wanted` whole episodes, waiting up to `wait` for the first.
  virtual std::vector<Lease> Grant(int wanted, absl::Time now, absl::Duration wait) = 0;
  virtual void Renew(std::span<const uint64_t> leases, absl::Time now) = 0;
  // For a lease that will bring nothing: its simulation `diverged`, or else its actor is leaving.
  virtual void Abandon(uint64_t lease, bool diverged) = 0;
};

// The time limit, in decisions, of training episode number `episode`.
inline int EpisodeLength(const Config& config, int horizon, int64_t episode) {
  const bool is_long =
      config.long_episode_every > 0 && (episode + 1) % config.long_episode_every == 0;
  const int wanted = is_long ? config.long_episode_frames : config.episode_frames;
  const int frames = wanted > 0 ? std::min(wanted, horizon) : horizon;
  return (frames + config.action_repeat - 1) / config.action_repeat;
}

// Whether the episode that follows so many transitions is of uniform random actions.
inline bool ActsAtRandom(const Config& config, int64_t transitions) {
  return config.start_from.empty() && transitions < config.random_transitions;
}

// Updates that so many transitions earn.
inline double EarnedUpdates(const Config& config, double transitions) {
  const double learned_from = transitions - config.random_transitions;
  return learned_from < 0 ? 0 : learned_from * config.update_ratio + config.opening_updates;
}

// How far a run has come. Only acknowledged experience counts.
struct Counts {
  [[nodiscard]] bool EarnAnUpdate(const Config& config) const {
    return updates + 1 <= EarnedUpdates(config, transitions);
  }

  int64_t frames = 0, transitions = 0, updates = 0;
  int64_t episodes = 0;  // In lockstep only.
};

}  // namespace deguv
