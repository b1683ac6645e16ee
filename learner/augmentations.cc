#include "learner/augmentations.h"

#include "ops/frames.h"

namespace deguv {
namespace {

Tensor Pick(const Tensor& overlays, const Tensor& uniform) {
  return overlays.index_select(0, (uniform * overlays.size(0)).to(at::kLong));
}

// A 3 x 3 convolution with standard normal weights, through a sigmoid (Lee et al., 2020).
Tensor RandomConvolution(const Tensor& colour, const Draw& draw, const Tensor& /*overlays*/,
                         const Config& /*config*/) {
  const int64_t count = colour.size(0);
  const Tensor weights = draw.Normal(Stream::kAugmentation, count, 81).view({3 * count, 3, 3, 3});
  // Each sample is one group of a single convolution.
  const Tensor grouped = at::replication_pad2d(colour.transpose(0, 1).flatten(1, 2), {1, 1, 1, 1});
  return at::conv2d(grouped, weights, {}, 1, at::IntArrayRef{0}, 1, count)
      .sigmoid()
      .unflatten(1, {count, 3})
      .transpose(0, 1)
      .contiguous();
}

// Keeps the pixels with a hue and a saturation above 0 and a value above 0.6, which in the Control
// Suite are the agent's. The rest become an overlay.
Tensor Splice(const Tensor& colour, const Draw& draw, const Tensor& overlays,
              const Config& /*config*/) {
  constexpr double kDarkest = 153.5 / 255;
  const std::vector<Tensor> rgb = colour.detach().chunk(3, 2);
  const Tensor value = colour.detach().amax(2, true);
  const Tensor hueless = (rgb[0] == value) & (rgb[1] == rgb[2]);
  const Tensor overlay =
      Pick(overlays, draw.Uniform(Stream::kAugmentation, colour.size(0), 1).flatten());
  return at::where((value > kDarkest) & ~hueless, colour, overlay.unsqueeze(1) / 255);
}

// SimGRL's overlay, which moves at a steady speed through a stack.
Tensor MovingOverlay(const Tensor& colour, const Draw& draw, const Tensor& overlays,
                     const Config& config) {
  const Tensor draws = draw.Uniform(Stream::kAugmentation, colour.size(0), 3);
  const Tensor large = Pick(overlays, draws.select(1, 0));
  const Tensor velocity =
      (draws.slice(1, 1) * (2 * config.overlay_speed + 1)).to(at::kLong) - config.overlay_speed;
  const int margin = (OverlaySize(config) - config.image_size) / 2;
  std::vector<Tensor> windows(config.frame_stack);
  for (int i = 0; i < config.frame_stack; ++i)
    windows[i] = Crop(large, velocity * i + margin, config.image_size);
  return at::stack(windows, 1)
      .to(at::kFloat)
      .mul_(config.overlay_weight / 255)
      .add_(colour, 1 - config.overlay_weight);
}

}  // namespace

PlainAugmentation FindPlainAugmentation(const Config& config) {
  if (config.strong_augmentation == "conv") return RandomConvolution;
  if (config.strong_augmentation == "splice") return Splice;
  return config.strong_augmentation == "moving_overlay" ? MovingOverlay : nullptr;
}

}  // namespace deguv
