#include "learner/overlays.h"

#include <algorithm>
#include <cmath>

#include "common/random.h"
#include "common/status.h"
#include "learner/augmentations.h"
#include "media/generated.h"
#include "media/image_file.h"

namespace deguv {
namespace {

// From 8% of the area to all of it, with an aspect ratio from 3:4 to 4:3.
Rectangle RandomCrop(const Image& image, Random& random) {
  const double area = random.Uniform(0.08, 1) * image.width * image.height;
  const double aspect = std::pow(4.0 / 3, random.Uniform(-1, 1));
  const int width = std::clamp(static_cast<int>(std::sqrt(area * aspect)), 1, image.width);
  const int height = std::clamp(static_cast<int>(std::sqrt(area / aspect)), 1, image.height);
  return {random.Below(image.width - width + 1), random.Below(image.height - height + 1), width,
          height};
}

void Store(const Image& image, const Tensor& slot) {
  ToPlanes(image, {slot.data_ptr<uint8_t>(), slot.nbytes()});
}

absl::Status FillFromFolder(const Config& config, const Tensor& overlays,
                            const std::stop_token& stop) {
  ASSIGN_OR_RETURN(std::vector<Path> paths, FindImages(config.overlay_folder));
  Random random(DeriveSeed(config.seed, Stream::kOverlay));
  const int files = static_cast<int>(paths.size());
  // Each photograph is read at most once, and gives several crops if there are too few.
  for (int first = 0; first < std::min(files, config.overlay_images); ++first) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    std::swap(paths[first], paths[first + random.Below(files - first)]);
    ASSIGN_OR_RETURN(const Image photograph, ReadImage(paths[first]));
    for (int i = first; i < config.overlay_images; i += files) {
      Store(Resize(photograph, RandomCrop(photograph, random), OverlaySize(config),
                   OverlaySize(config)),
            overlays[i]);
      if (random.Below(2) == 0) overlays[i].copy_(overlays[i].flip(2));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Tensor> MakeOverlays(const Config& config, const std::stop_token& stop) {
  if (config.strong_augmentation == "none" || config.strong_augmentation == "conv")
    return at::empty({0}, at::kByte);
  Tensor overlays =
      at::empty({config.overlay_images, 3, OverlaySize(config), OverlaySize(config)}, at::kByte);
  if (!config.overlay_folder.empty()) {
    RETURN_IF_ERROR(Within("overlay_folder", FillFromFolder(config, overlays, stop)));
    return overlays;
  }
  at::parallel_for(0, config.overlay_images, 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      Store(GenerateOverlay(DeriveSeed(config.seed, Stream::kOverlay, i), OverlaySize(config)),
            overlays[i]);
    }
  });
  return overlays;
}

}  // namespace deguv
