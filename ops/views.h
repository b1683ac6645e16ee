// Masking and strong augmentation as one operation, differentiable in the mask.
#pragma once

#include "common/config.h"
#include "ops/torch.h"

namespace deguv {

inline constexpr int kAugmentationDraws = 12;

// Left undefined, it asks for the clean view alone.
struct Augmentation {
  Tensor draws;        // Uniform [B, kAugmentationDraws]; ops/kernels/views.h names the columns.
  Tensor overlays;     // uint8 [N, 3, H, W].
  bool alone = false;  // Leaves the clean views out.
};

// From uint8 colour [B, F, 3, H, W] and a mask [B, F, H, W] to views [B, 3F, H, W].
// With an augmentation, B augmented views follow the B clean ones.
Tensor MaskAndAugment(const Tensor& colour, const Tensor& mask, const Config& config,
                      const Augmentation& augmentation = {});

// Makes them the encoder's input: adds the depth as encoder_input says, and crops them at the
// `corners` of Crop, or else at the centre.
Tensor CompleteViews(Tensor views, const Tensor& depth, const Config& config,
                     const Tensor& corners = {});

}  // namespace deguv
