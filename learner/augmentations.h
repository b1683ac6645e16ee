// The strong augmentations that are plain LibTorch. ops/views.h has those that are fused with the
// mask. Each takes and returns colour [B, F, 3, H, W] from 0 to 1, and is differentiable in it. A
// sample's pictures share their draws.
#pragma once

#include "common/config.h"
#include "ops/random.h"

namespace deguv {

// `overlays` are uint8 [N, 3, OverlaySize(config), OverlaySize(config)].
using PlainAugmentation = Tensor (*)(const Tensor& colour, const Draw& draw, const Tensor& overlays,
                                     const Config& config);

// The one that the key strong_augmentation names; null if that is fused, or none.
PlainAugmentation FindPlainAugmentation(const Config& config);

// An overlay that moves needs a margin.
inline int OverlaySize(const Config& config) {
  const bool moves = config.strong_augmentation == "moving_overlay";
  return config.image_size + (moves ? 2 * config.frame_stack * config.overlay_speed : 0);
}

}  // namespace deguv
