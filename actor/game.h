// Playing episodes in one environment, and keeping what happened.
#pragma once

#include <memory>
#include <span>

#include "policy/policy.h"
#include "sim/tasks.h"

namespace deguv {

class Game {
 public:
  Game(std::unique_ptr<Environment> environment, const Config& config, const Layout& layout);

  // Starts an episode that lasts at most `frame_limit` control steps.
  absl::Status Begin(uint64_t seed, int scene, int frame_limit);
  // One decision: repeats the action, and renders once at the end.
  void Advance(std::span<const float> action);

  [[nodiscard]] bool over() const {
    return diverged_ || episode_.terminal || episode_.frames >= frame_limit_;
  }
  // If so, the episode lacks its last decision and counts as a failure.
  [[nodiscard]] bool diverged() const { return diverged_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Episode& episode() const { return episode_; }
  [[nodiscard]] const Frame& frame() const { return frame_; }  // The newest.

  // The newest observation of each game, as one batch. Before an episode has enough pictures, its
  // first is repeated.
  static Observation Observe(std::span<const Game* const> games);

  // Makes one decision in each game, from one batch. `noise` is [games, actions]. A picture is
  // masked once, and its mask kept while it is in the stack. Returns the masks, [games, F, H, W].
  static Tensor Play(const Policy& policy, std::span<Game* const> games, const Tensor& noise);
  // Call when the policy's weights change.
  void ForgetMasks() { masks_.reset(); }

 private:
  void Record(std::span<const float> last_action);

  std::unique_ptr<Environment> environment_;
  Layout layout_;
  int action_repeat_, frame_stack_;
  bool command_history_, proprioception_;
  Frame frame_;
  Episode episode_;
  Tensor masks_;  // [F, H, W]: of the observation before the newest, if that was played.
  int frame_limit_ = 0;
  bool diverged_ = false;
};

}  // namespace deguv
