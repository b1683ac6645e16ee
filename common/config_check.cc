#include "common/config_check.h"

#include <algorithm>

#include "common/status.h"

namespace deguv {
namespace {

// Convolutions and matrix products index with 32 bits.
constexpr int64_t kMostElements = int64_t{1} << 30;
constexpr int kWidestCurlEmbedding = 4096;  // Its matrix is square.

// The side of the last convolution's output; 0 or less names the layer that the picture is too
// small for.
int64_t FinalSide(const Config& c) {
  int64_t side = c.view_size();
  for (int i = 0; i < std::ssize(c.encoder_channels); ++i) {
    if (side < c.encoder_kernels[i]) return -i;
    side = (side - c.encoder_kernels[i]) / c.encoder_strides[i] + 1;
  }
  return side;
}

absl::Status CheckRun(const Config& c) {
  if (c.frames == 0 && c.minutes == 0) return Invalid("frames or minutes must be above 0");
  if (c.real_time && (c.lockstep || !c.free_running || c.environments > 1))
    return Invalid("real_time needs free_running, no lockstep, and one environment in each actor");
  if (c.lockstep && c.free_running) return Invalid("lockstep and free_running exclude each other");
  return absl::OkStatus();
}

absl::Status CheckMasker(const Config& c) {
  if (c.masker_kernels.size() != c.masker_channels.size() + 1)
    return Invalid("masker_kernels needs one number more than masker_channels");
  if (std::ranges::any_of(c.masker_kernels, [](int kernel) { return kernel % 2 == 0; }))
    return Invalid("masker_kernels must be odd, so that the mask has the picture's size");
  if (c.mask_prior > 0 && (c.masker == "none" || c.depth_encoding != "metric"))
    return Invalid("mask_prior needs a masker, and depth_encoding=metric");
  if (c.encoder_input == "depth" && (c.masker != "none" || c.strong_augmentation != "none")) {
    return Invalid("with encoder_input=depth there is no colour to mask or to augment; masker and ",
                   "strong_augmentation must be none");
  }
  return absl::OkStatus();
}

absl::Status CheckTransformer(const Config& c) {
  if (c.view_size() % c.vit_patch != 0) {
    return Invalid("vit_patch ", c.vit_patch, " must divide image_size less crop, which is ",
                   c.view_size());
  }
  if (c.vit_width % c.vit_heads != 0) return Invalid("vit_heads must divide vit_width");
  if (c.separate_layers > 0)
    return Invalid("separate_layers counts convolutions, and encoder=vit has none");
  const int64_t side = c.view_size() / c.vit_patch;
  const int widest = std::max(3 * c.vit_width, 4 * c.frame_stack * c.vit_patch * c.vit_patch);
  if (2 * c.batch_size * (side * side + 1) * widest > kMostElements)
    return Invalid("the batch's tokens pass the limit of ", kMostElements, " numbers");
  return absl::OkStatus();
}

absl::Status CheckConvolutions(const Config& c) {
  const size_t layers = c.encoder_channels.size();
  if (layers == 0 || c.encoder_kernels.size() != layers || c.encoder_strides.size() != layers) {
    return Invalid("encoder_channels, encoder_kernels and encoder_strides need one number each ",
                   "for every layer, and there must be a layer");
  }
  if (const int64_t side = FinalSide(c); side <= 0)
    return Invalid("image_size ", c.image_size, " is too small for encoder layer ", 1 - side);
  if (c.separate_layers >= std::ssize(c.encoder_channels))
    return Invalid("separate_layers must leave a convolution to join the pictures");
  return absl::OkStatus();
}

absl::Status CheckHeads(const Config& c) {
  const int64_t features = BodyFeatures(c);
  const int soda = c.auxiliary_loss == "soda" ? std::max(c.soda_batch_size, c.soda_width) : 0;
  const int first_layer =
      c.projection_size > 0 || c.hidden_sizes.empty() ? c.projection_size : c.hidden_sizes.front();
  if (features * std::max({2 * c.batch_size, first_layer, c.encoder_linear, soda}) >
      kMostElements) {
    return Invalid("the encoder's ", features, " features times the batch or the projection pass ",
                   "the limit of ", kMostElements, " numbers; lower image_size or batch_size");
  }
  if (c.projection_size == 1) return Invalid("LayerNorm leaves nothing of a projection_size of 1");
  if (c.log_std_min >= c.log_std_max) return Invalid("log_std_min must be below log_std_max");
  if (c.head == "drqv2" && c.entropy_in_target)
    return Invalid("entropy_in_target needs head=sac; DrQ-v2's head learns no entropy");
  return absl::OkStatus();
}

absl::Status CheckAugmentation(const Config& c) {
  if (c.shift >= c.image_size) return Invalid("shift must be below image_size");
  if (c.crop >= c.image_size) return Invalid("crop must be below image_size");
  if (c.shift > 0 && c.crop > 0)
    return Invalid("shift and crop both move the picture; set one of them to 0");
  if (c.crop > 0 && c.crop_offsets > c.crop + 1)
    return Invalid("crop_offsets must be at most crop + 1");
  const bool strong = c.strong_augmentation != "none";
  if (!strong && (c.critic_streams == "augmented" || c.augment_next || c.mask_twice)) {
    return Invalid("critic_streams=augmented, augment_next and mask_twice each need a ",
                   "strong_augmentation");
  }
  if (strong && c.critic_streams == "clean" && !c.augment_next &&
      (c.auxiliary_loss == "none" || c.auxiliary_loss == "curl")) {
    return Invalid("with critic_streams=clean nothing would see the strong_augmentation; set that ",
                   "to none");
  }
  if (c.augment_actor && c.actor_encodes_again)
    return Invalid("augment_actor takes the critic's features, and actor_encodes_again does not");
  if (c.mask_twice && (c.masker == "none" || !c.mask_first))
    return Invalid("mask_twice needs a masker, and mask_first");
  if (c.strong_augmentation == "moving_overlay" && c.frame_stack == 1)
    return Invalid("moving_overlay moves from picture to picture, so frame_stack must be above 1");
  return absl::OkStatus();
}

absl::Status CheckAuxiliaryLoss(const Config& c) {
  const std::string& loss = c.auxiliary_loss;
  if ((loss == "infonce" || loss == "soda" || loss == "sgqn") && c.strong_augmentation == "none")
    return Invalid("auxiliary_loss ", loss, " needs a strong_augmentation");
  if (loss == "infonce" && c.critic_streams != "both")
    return Invalid("infonce compares the critic's two streams, so critic_streams must be both");
  if (loss == "sgqn" && c.critic_streams == "augmented")
    return Invalid("sgqn explains the critic's clean stream, which critic_streams leaves out");
  if (loss == "sgqn" && c.sgqn_channels.size() != 3)
    return Invalid("sgqn_channels needs three numbers");
  if (loss != "curl") return absl::OkStatus();
  if (c.shift + c.crop == 0)
    return Invalid("curl matches two views of a picture, so it needs a shift or a crop");
  if (c.encoder_linear + c.projection_size == 0 && BodyFeatures(c) > kWidestCurlEmbedding)
    return Invalid("curl needs a projection_size, or at most ", kWidestCurlEmbedding, " features");
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckConfig(const Config& config) {
  for (const auto check : {CheckRun, CheckMasker, CheckAugmentation,
                           config.encoder == "vit" ? CheckTransformer : CheckConvolutions,
                           CheckHeads, CheckAuxiliaryLoss})
    RETURN_IF_ERROR(check(config));
  return absl::OkStatus();
}

int64_t BodyFeatures(const Config& config) {
  if (config.encoder == "vit") return config.vit_width;
  const int64_t side = FinalSide(config);
  return (config.encoder == "spatial_softmax" ? 2 : side * side) * config.encoder_channels.back();
}

}  // namespace deguv
