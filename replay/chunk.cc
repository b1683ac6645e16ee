#include "replay/chunk.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/status.h"
#include "replay/pictures.h"

namespace deguv {
namespace {

constexpr float kLargestNumber = 1e6;  // Far below what would overflow a loss.

bool AllWithin(const auto& values, float bound) {
  return std::ranges::all_of(values, [&](float value) { return std::abs(value) <= bound; });
}

absl::Status CheckNumbers(const proto::Chunk& chunk, const Layout& layout) {
  const int64_t transitions = chunk.rewards_size();
  if (transitions == 0 || std::cmp_less(chunk.frames(), transitions) ||
      chunk.actions_size() != transitions * layout.action_size ||
      chunk.states_size() != (transitions + 1) * layout.state_size) {
    return Invalid("a chunk's ", transitions, " rewards do not fit its ", chunk.frames(),
                   " frames, ", chunk.actions_size(), " action numbers and ", chunk.states_size(),
                   " state numbers");
  }
  if (!AllWithin(chunk.actions(), 1) || !AllWithin(chunk.rewards(), kLargestNumber) ||
      !AllWithin(chunk.states(), kLargestNumber)) {
    return Invalid(
        "a chunk holds a number that is not finite, or an action beyond 1, or a reward "
        "or state beyond 1e6");
  }
  return absl::OkStatus();
}

}  // namespace

proto::Chunk EncodeChunk(const Episode& episode, const Layout& layout) {
  proto::Chunk chunk;
  chunk.set_pictures(CompressPictures(episode, layout));
  chunk.mutable_rewards()->Assign(episode.rewards.begin(), episode.rewards.end());
  chunk.mutable_actions()->Assign(episode.actions.begin(), episode.actions.end());
  chunk.mutable_states()->Assign(episode.states.begin(), episode.states.end());
  chunk.set_frames(episode.frames);
  chunk.set_terminal(episode.terminal);
  if (episode.success) chunk.set_success(*episode.success);
  return chunk;
}

absl::Status CheckChunk(const proto::Chunk& chunk, const Layout& layout) {
  RETURN_IF_ERROR(CheckNumbers(chunk, layout));
  return CheckPictures(chunk.pictures(), chunk.rewards_size() + 1, layout);
}

absl::StatusOr<Episode> DecodeChunk(const proto::Chunk& chunk, const Layout& layout) {
  RETURN_IF_ERROR(CheckNumbers(chunk, layout));
  Episode episode{.states = {chunk.states().begin(), chunk.states().end()},
                  .actions = {chunk.actions().begin(), chunk.actions().end()},
                  .rewards = {chunk.rewards().begin(), chunk.rewards().end()},
                  .frames = static_cast<int>(chunk.frames()),
                  .terminal = chunk.terminal()};
  if (chunk.has_success()) episode.success = chunk.success();
  RETURN_IF_ERROR(DecompressPictures(chunk.pictures(), chunk.rewards_size() + 1, layout, episode));
  return episode;
}

ChunkFacts FactsOf(const proto::Chunk& chunk) {
  return {.writer = chunk.writer(),
          .sequence = chunk.sequence(),
          .lease = chunk.lease(),
          .policy_version = chunk.policy_version(),
          .transitions = chunk.rewards_size(),
          .frames = chunk.frames(),
          .total_reward = std::accumulate(chunk.rewards().begin(), chunk.rewards().end(), 0.0),
          .success = chunk.has_success() ? std::optional(chunk.success()) : std::nullopt};
}

proto::Layout ToProto(const Layout& layout) {
  proto::Layout message;
  message.set_image_size(layout.image_size);
  message.set_action_size(layout.action_size);
  message.set_state_size(layout.state_size);
  return message;
}

Layout FromProto(const proto::Layout& layout) {
  return {.image_size = static_cast<int>(layout.image_size()),
          .action_size = static_cast<int>(layout.action_size()),
          .state_size = static_cast<int>(layout.state_size())};
}

proto::Totals ToProto(const Totals& totals) {
  proto::Totals message;
  message.set_chunks(totals.chunks);
  message.set_transitions(totals.transitions);
  message.set_frames(totals.frames);
  message.set_bytes(totals.bytes);
  return message;
}

Totals FromProto(const proto::Totals& totals) {
  return {static_cast<int64_t>(totals.chunks()), static_cast<int64_t>(totals.transitions()),
          static_cast<int64_t>(totals.frames()), static_cast<int64_t>(totals.bytes())};
}

}  // namespace deguv
