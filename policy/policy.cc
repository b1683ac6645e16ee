#include "policy/policy.h"

#include "common/status.h"

namespace deguv {

Policy::Policy(const Config& config, const Layout& layout, const Compute& compute,
               std::optional<uint64_t> seed)
    : config_(config),
      groups_{Parameters("masker", compute, seed), Parameters("encoder", compute, seed),
              Parameters("actor", compute, seed)},
      masker_(Maskers::Make(config.masker, config, groups_[0])),
      encoder_(config, groups_[1]),
      head_(config, layout, encoder_.feature_size(), groups_[2]) {
  for (Parameters& group : groups_) group.Seal();
}

Tensor Policy::Mask(const Observation& observation) const {
  if (!masker_) return at::ones_like(observation.depth, at::kFloat);
  const int64_t size = config_.image_size;
  Tensor colour;
  if (masker_->ReadsColour()) {
    colour = observation.colour.view({-1, 3, size, size});
    if (!colour.is_floating_point()) colour = UnitColour(colour);
  }
  const Tensor depth = EncodeDepth(observation.depth, config_).view({-1, 1, size, size});
  return (*masker_)(colour, depth).reshape(observation.depth.sizes());
}

Tensor Policy::Act(const Observation& observation, const Tensor& mask, const Tensor& noise) const {
  const Tensor views =
      CompleteViews(MaskAndAugment(observation.colour, mask, config_), observation.depth, config_);
  return head_(encoder_(views), observation.state, noise, /*learning=*/false).action;
}

absl::Status Policy::Load(const NamedTensors& weights, const std::string& prefix) {
  RETURN_IF_ERROR(CopyTensors(weights, Weights(), prefix));
  encoder_.Pack();
  head_.Pack();
  return absl::OkStatus();
}

NamedTensors Policy::Weights() const {
  NamedTensors weights = head_.Untrained("");
  for (const Parameters& group : groups_) weights.merge(group.Name(group.flat()));
  return weights;
}

}  // namespace deguv
