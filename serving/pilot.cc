#include "serving/pilot.h"

#include <algorithm>
#include <cmath>

#include "common/status.h"

namespace deguv {
namespace {

bool AllFinite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace

absl::StatusOr<ExportedPolicy> ExportedPolicy::Load(const PolicyFile& file) {
  ExportedPolicy policy{.card = file.card};
  ASSIGN_OR_RETURN(policy.whole, Session::Open(file.graph));
  const auto& values = file.graph.value_info();
  const auto earlier = std::ranges::find(values, kEarlierMasks, &onnx::ValueInfo::name);
  if (earlier == values.end()) return policy;
  onnx::Graph onward = file.graph;
  onward.clear_value_info();
  *onward.add_input() = *earlier;
  Prune(onward);
  ASSIGN_OR_RETURN(policy.onward, Session::Open(std::move(onward)));
  return policy;
}

absl::StatusOr<ExportedPolicy> ExportedPolicy::Read(const Path& path) {
  ASSIGN_OR_RETURN(const PolicyFile file, ReadPolicyFile(path));
  return Within(path.string(), Load(file));
}

Pilot::Pilot(const ExportedPolicy& policy)
    : policy_(policy),
      pixels_(static_cast<size_t>(policy.card.image_size) * policy.card.image_size),
      sight_(policy.card.image_size, policy.card.frame_stack),
      action_(policy.card.rig.action_size()),
      grippers_(policy.card.rig.grippers()),
      masks_(sight_.depth.size()) {}

absl::Status Pilot::Act(const Frame& frame, std::span<const float> proprioception) {
  const Card& card = policy_.card;
  if (std::ssize(proprioception) != card.proprioception) {
    return Invalid("the policy reads ", card.proprioception, " numbers of proprioception, not ",
                   proprioception.size());
  }
  if (!AllFinite(proprioception)) return Invalid("the proprioception is not finite");

  const bool first = decisions_ == 0;
  if (first) {
    std::ranges::fill(action_, 0);
    std::ranges::fill(grippers_, 0);
  }
  sight_.Push(frame, first);
  sight_.proprioception.assign(proprioception.begin(), proprioception.end());
  if (card.command_history) {
    sight_.commands = action_;
    sight_.commands.insert(sight_.commands.end(), grippers_.begin(), grippers_.end());
  }
  earlier_masks_.assign(masks_.begin() + pixels_, masks_.end());

  const auto bytes = [](auto& values) { return std::as_writable_bytes(std::span(values)); };
  absl::Status status = (first || !policy_.onward ? policy_.whole : policy_.onward)
                            ->Run({{"colour", bytes(sight_.colour)},
                                   {"depth", bytes(sight_.depth)},
                                   {"commands", bytes(sight_.commands)},
                                   {"proprioception", bytes(sight_.proprioception)},
                                   {kEarlierMasks, bytes(earlier_masks_)},
                                   {"action", bytes(action_)},
                                   {"mask", bytes(masks_)}});
  if (status.ok() && !AllFinite(action_)) status = absl::InternalError("the action is not finite");
  decisions_ = status.ok() ? decisions_ + 1 : 0;
  if (status.ok()) card.rig.SumCommands(action_.data(), card.action_repeat, grippers_.data());
  return status;
}

}  // namespace deguv
