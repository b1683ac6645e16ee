#include "policy/head.h"

#include <numbers>

namespace deguv {

Tensor ActionSample::LogProbability() const {
  const double constant = std::log(2 * std::numbers::pi) / 2;
  const Tensor squashing = at::rsub(action * action, 1).add(1e-6).log();
  return (log_std + squashing + (noise * noise).mul_(0.5).add_(constant)).sum(1, true).neg();
}

Head::Head(const Config& config, const Layout& layout, int64_t feature_size, Parameters& parameters)
    : config_(config),
      projection_(
          DenseNetwork::Projection(!config.shared_projection, feature_size, config, parameters)),
      layers_(DenseNetwork::Head("head", projection_.output_size() + layout.state_size,
                                 (config.head == "sac" ? 2 : 1) * layout.action_size, config,
                                 parameters,
                                 config.actor_starts_still ? DenseNetwork::Start::kZero
                                                           : DenseNetwork::Start::kOrthogonal)) {
  if (config.head == "drqv2")
    noise_scale_ = at::full({}, config.noise_start, parameters.compute().floats());
}

ActionSample Head::operator()(const Tensor& features, const Tensor& state, const Tensor& noise,
                              bool learning) const {
  const Tensor output = layers_(at::cat({projection_(features), state}, 1));
  if (!has_entropy()) {
    constexpr double kEdge = 1 - 1e-6;
    Tensor offset = noise * noise_scale_;
    if (learning) offset.clamp_(-config_.noise_clip, config_.noise_clip);
    const Tensor noisy = output.tanh() + offset;
    // The gradient passes straight through the clamp.
    return {.action = noisy - noisy.detach() + noisy.detach().clamp(-kEdge, kEdge)};
  }
  const auto halves = output.chunk(2, 1);
  const double half_range = (config_.log_std_max - config_.log_std_min) / 2;
  const Tensor log_std = halves[1].tanh() * half_range + (config_.log_std_min + half_range);
  return {.action = at::addcmul(halves[0], log_std.exp(), noise).tanh(),
          .noise = noise,
          .log_std = log_std};
}

void Head::Schedule(const Tensor& updates) const {
  if (has_entropy()) return;
  const Tensor transitions = (updates - config_.opening_updates).relu() / config_.update_ratio +
                             config_.random_transitions;
  const Tensor share = (transitions / config_.noise_transitions).clamp_max(1);
  noise_scale_.copy_(share * (config_.noise_end - config_.noise_start) + config_.noise_start);
}

NamedTensors Head::Untrained(const std::string& prefix) const {
  if (has_entropy()) return {};
  return {{prefix + "actor.noise_scale", noise_scale_}};
}

}  // namespace deguv
