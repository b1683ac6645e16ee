// Playing episodes in one environment, and keeping what happened.
#pragma once

#include <memory>
#include <span>

#include "ops/frames.h"
#include "sim/tasks.h"

namespace deguv {

class Game {
 public:
  Game(std::unique_ptr<Environment> environment, const Config& config, const Layout& layout);

  // Starts an episode that lasts at most `frame_limit` control steps.
  void Begin(uint64_t seed, int scene, int frame_limit);
  // One decision: repeats the action, and renders once at the end.
  void Advance(std::span<const float> action);

  [[nodiscard]] bool over() const {
    return diverged_ || episode_.terminal || episode_.frames >= frame_limit_;
  }
  // If so, the episode lacks its last decision and counts as a failure.
  [[nodiscard]] bool diverged() const { return diverged_; }
  [[nodiscard]] const Episode& episode() const { return episode_; }

  // The newest observation of each game, as one batch. Before an episode has enough pictures, its
  // first is repeated.
  static Observation Observe(std::span<const Game* const> games);

 private:
  void Record(std::span<const float> last_action);

  std::unique_ptr<Environment> environment_;
  Layout layout_;
  int action_repeat_, frame_stack_;
  Frame frame_;
  Episode episode_;
  int frame_limit_ = 0;
  bool diverged_ = false;
};

}  // namespace deguv
