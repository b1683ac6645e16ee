// Masking and strong augmentation as one operation, differentiable in the mask.
#pragma once

#include "common/config.h"
#include "ops/torch.h"

namespace deguv {

inline constexpr int kAugmentationDraws = 12;

// Left undefined, it asks for the clean view alone.
struct Augmentation {
  Tensor draws;     // Uniform [B, kAugmentationDraws]; ops/kernels/views.h names the columns.
  Tensor overlays;  // uint8 [N, 3, H, W].
};

// From uint8 colour [B, F, 3, H, W] and a mask [B, F, H, W] to the encoder's input [B, 3F, H, W].
// With an augmentation, B augmented views follow the B clean ones.
Tensor MaskAndAugment(const Tensor& colour, const Tensor& mask, const Config& config,
                      const Augmentation& augmentation = {});

}  // namespace deguv
