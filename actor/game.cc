#include "actor/game.h"

#include <algorithm>

#include "common/status.h"
#include "sim/decision.h"

namespace deguv {
namespace {

template <typename T>
void Append(std::vector<T>& to, const auto& values) {
  to.insert(to.end(), values.begin(), values.end());
}

}  // namespace

Game::Game(std::unique_ptr<Environment> environment, const Config& config, const Layout& layout)
    : environment_(std::move(environment)),
      layout_(layout),
      action_repeat_(config.action_repeat),
      frame_stack_(config.frame_stack),
      command_history_(config.command_history),
      proprioception_(config.proprioception),
      frame_(layout.image_size) {}

absl::Status Game::Begin(uint64_t seed, int scene, int frame_limit) {
  RETURN_IF_ERROR(environment_->Reset(seed, scene));
  frame_limit_ = frame_limit;
  diverged_ = false;
  ForgetMasks();
  // The pictures' memory serves again.
  episode_ = {.colour = std::move(episode_.colour), .depth = std::move(episode_.depth)};
  episode_.colour.clear();
  episode_.depth.clear();
  Record(std::vector<float>(layout_.action_size));
  return absl::OkStatus();
}

void Game::Advance(std::span<const float> action) {
  ForgetMasks();
  const auto [outcome, frames] =
      Hold(*environment_, action, std::min(action_repeat_, frame_limit_ - episode_.frames));
  episode_.frames += frames;
  diverged_ = outcome.diverged;
  if (diverged_) {
    if (outcome.success) episode_.success = false;
  } else {
    if (outcome.truncated) frame_limit_ = episode_.frames;
    episode_.terminal = outcome.terminal;
    episode_.success = outcome.success;
    episode_.rewards.push_back(outcome.reward);
    Append(episode_.actions, action);
    Record(action);
  }
  if (over()) environment_->End();
}

void Game::Record(std::span<const float> last_action) {
  environment_->Render(frame_);
  Append(episode_.colour, frame_.colour);
  Append(episode_.depth, frame_.depth);
  if (command_history_) {
    Append(episode_.states, last_action);
    Append(episode_.states, environment_->SummedCommands());
  }
  if (proprioception_) Append(episode_.states, environment_->Proprioception());
}

Tensor Game::Play(const Policy& policy, std::span<Game* const> games, const Tensor& noise) {
  const Observation seen = Observe(games);
  std::vector<Tensor> kept;
  for (const Game* game : games) {
    if (game->masks_.defined()) kept.push_back(game->masks_.slice(0, 1));
  }
  Tensor masks;
  if (kept.size() == games.size()) {
    const auto newest = [](const Tensor& stacks) { return stacks.slice(1, -1).contiguous(); };
    masks = at::cat(
        {at::stack(kept), policy.Mask({newest(seen.colour), newest(seen.depth), seen.state})}, 1);
  } else {
    masks = policy.Mask(seen);
  }
  const Tensor actions = policy.Act(seen, masks, noise).contiguous();
  const size_t width = actions.size(1);
  for (size_t i = 0; i < games.size(); ++i) {
    games[i]->Advance({actions.data_ptr<float>() + i * width, width});
    if (masks.size(1) > 1) games[i]->masks_ = masks[i];
  }
  return masks;
}

Observation Game::Observe(std::span<const Game* const> games) {
  const Layout& layout = games.front()->layout_;
  const int64_t count = std::ssize(games);
  const int64_t stack = games.front()->frame_stack_;
  const int64_t size = layout.image_size;
  const int64_t pixels = layout.pixels();
  Observation batch{.colour = at::empty({count, stack, 3, size, size}, at::kByte),
                    .depth = at::empty({count, stack, size, size}, at::kShort),
                    .state = at::empty({count, layout.state_size}, at::kFloat)};
  auto* colour = batch.colour.data_ptr<uint8_t>();
  auto* depth = static_cast<uint16_t*>(batch.depth.data_ptr());
  auto* state = batch.state.data_ptr<float>();
  for (const Game* game : games) {
    const Episode& episode = game->episode_;
    for (int64_t age = stack - 1; age >= 0; --age) {
      const int64_t picture = std::max<int64_t>(0, episode.transitions() - age);
      colour = std::copy_n(&episode.colour[3 * pixels * picture], 3 * pixels, colour);
      depth = std::copy_n(&episode.depth[pixels * picture], pixels, depth);
    }
    state = std::copy(episode.states.end() - layout.state_size, episode.states.end(), state);
  }
  return batch;
}

}  // namespace deguv
