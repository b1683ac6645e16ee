#include "policy/masker.h"

#include "policy/layers.h"

namespace deguv {
namespace {

// DeGuV's masker: convolutions over depth, clamped to [0, 1].
class DepthMasker final : public Masker {
 public:
  // The clamp passes no gradient from outside its range, so a mask that starts black stays black.
  // This one starts near one half everywhere.
  DepthMasker(const Config& config, Parameters& parameters)
      : config_(config),
        convolutions_(DepthMaskerShape(config), parameters, {.gain = 0.03, .bias = 0.5}) {}

  Tensor operator()(const Observation& observation) const override {
    const Tensor depth = EncodeDepth(observation.depth, config_);
    const Tensor pictures = depth.view({-1, 1, config_.image_size, config_.image_size});
    return at::hardtanh(convolutions_(pictures), 0, 1).view(depth.sizes());
  }

 private:
  Config config_;
  Convolutions convolutions_;
};

class NoMasker final : public Masker {
 public:
  Tensor operator()(const Observation& observation) const override {
    return at::ones_like(observation.depth, at::kFloat);
  }
};

}  // namespace

ConvShape DepthMaskerShape(const Config& config) {
  ConvShape shape{.image_size = config.image_size, .final_relu = false};
  const std::vector<int>& hidden = config.masker_channels;
  for (size_t i = 0; i <= hidden.size(); ++i) {
    shape.layers.push_back({.inputs = i == 0 ? 1 : hidden[i - 1],
                            .outputs = i == hidden.size() ? 1 : hidden[i],
                            .kernel = config.masker_kernels[i],
                            .padding = config.masker_kernels[i] / 2});
  }
  return shape;
}

std::unique_ptr<Masker> MakeMasker(const Config& config, Parameters& parameters) {
  if (config.masker == "none") return std::make_unique<NoMasker>();
  return std::make_unique<DepthMasker>(config, parameters);
}

}  // namespace deguv
