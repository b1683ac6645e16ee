#include "policy/policy.h"

#include <numbers>

#include "common/status.h"

namespace deguv {

Tensor ActionSample::LogProbability() const {
  const double constant = std::log(2 * std::numbers::pi) / 2;
  const Tensor squashing = at::rsub(action * action, 1).add(1e-6).log();
  return (log_std + squashing + (noise * noise).mul_(0.5).add_(constant)).sum(1, true).neg();
}

Policy::Policy(const Config& config, const Layout& layout, const Compute& compute,
               std::optional<uint64_t> seed)
    : config_(config),
      groups_{Parameters("masker", compute, seed), Parameters("encoder", compute, seed),
              Parameters("actor", compute, seed)},
      masker_(MakeMasker(config, groups_[0])),
      encoder_(config, groups_[1]),
      projection_(DenseNetwork::Projection(!config.shared_projection, encoder_.feature_size(),
                                           config, groups_[2])),
      head_(DenseNetwork::Head("head", projection_.output_size() + layout.state_size,
                               int64_t{2} * layout.action_size, config, groups_[2])) {
  for (Parameters& group : groups_) group.Seal();
}

Tensor Policy::Features(const Observation& observation, const Tensor& mask) const {
  return encoder_(MaskAndAugment(observation.colour, mask, config_));
}

ActionSample Policy::Sample(const Tensor& features, const Tensor& state,
                            const Tensor& noise) const {
  const auto outputs = head_(at::cat({projection_(features), state}, 1)).chunk(2, 1);
  const double half_range = (config_.log_std_max - config_.log_std_min) / 2;
  const Tensor log_std = outputs[1].tanh() * half_range + (config_.log_std_min + half_range);
  return {.action = at::addcmul(outputs[0], log_std.exp(), noise).tanh(),
          .noise = noise,
          .log_std = log_std};
}

absl::Status Policy::Load(const NamedTensors& weights, const std::string& prefix) {
  RETURN_IF_ERROR(CopyTensors(weights, Weights(), prefix));
  encoder_.Pack();
  projection_.Pack();
  head_.Pack();
  return absl::OkStatus();
}

NamedTensors Policy::Weights() const {
  NamedTensors weights;
  for (const Parameters& group : groups_) weights.merge(group.Name(group.flat()));
  return weights;
}

}  // namespace deguv
