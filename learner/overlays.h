// The images that the strong augmentation blends in.
#pragma once

#include <stop_token>

#include "absl/status/statusor.h"
#include "common/config.h"
#include "ops/torch.h"

namespace deguv {

// uint8 [overlay_images, 3, H, W] on the CPU: generated, or random crops of random photographs
// from overlay_folder. Empty if the augmentation has no use for them.
absl::StatusOr<Tensor> MakeOverlays(const Config& config, const std::stop_token& stop = {});

}  // namespace deguv
