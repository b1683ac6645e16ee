#include "learner/viewer.h"

namespace deguv {
namespace {

Tensor Shifted(const Tensor& values, double offset) {
  return offset == 0 ? values : values + offset;
}

}  // namespace

Streams CriticStreams(const Config& config) {
  if (config.strong_augmentation == "none" || config.critic_streams == "clean")
    return Streams::kClean;
  return config.critic_streams == "both" ? Streams::kBoth : Streams::kAugmented;
}

Viewer::Viewer(const Config& config, const Policy& policy, Tensor overlays)
    : config_(config),
      bare_(config),
      policy_(policy),
      overlays_(std::move(overlays)),
      plain_(FindPlainAugmentation(config)) {
  bare_.colour_offset = bare_.input_offset = 0;
}

Views Viewer::operator()(const Observation& seen, Streams streams, const Draw& draw) const {
  const bool fuses = streams == Streams::kClean ||
                     (plain_ == nullptr && (config_.mask_first || !policy_.MaskReadsColour()));
  auto [views, mask] = fuses                ? Fused(seen, streams, draw)
                       : config_.mask_first ? MaskThenAugment(seen, streams, draw)
                                            : AugmentThenMask(seen, streams, draw);
  if (config_.mask_twice && streams != Streams::kClean) {
    const Tensor again = streams == Streams::kBoth ? at::cat({at::ones_like(mask), mask}) : mask;
    const Tensor colours = Shifted(views, -config_.input_offset).unflatten(1, {-1, 3});
    views = Shifted(colours * again.unsqueeze(2), config_.input_offset).flatten(1, 2);
  }
  Tensor corners;
  if (config_.crop > 0) {
    const int places = config_.crop_offsets > 0 ? config_.crop_offsets : config_.crop + 1;
    corners = (draw.Uniform(Stream::kCrop, views.size(0), 2) * places).to(at::kLong);
  }
  return {CompleteViews(views, seen.depth, config_, corners), mask};
}

Views Viewer::Fused(const Observation& seen, Streams streams, const Draw& draw) const {
  const Tensor mask = policy_.Mask(seen);
  return {
      MaskAndAugment(seen.colour, mask, config_, FusedAugmentation(mask.size(0), streams, draw)),
      mask};
}

Views Viewer::MaskThenAugment(const Observation& seen, Streams streams, const Draw& draw) const {
  const Tensor mask = policy_.Mask(seen);
  const Tensor masked = Shifted(UnitColour(seen.colour), config_.colour_offset) * mask.unsqueeze(2);
  return {Shifted(PlainStreams(masked, streams, draw), config_.input_offset).flatten(1, 2), mask};
}

Views Viewer::AugmentThenMask(const Observation& seen, Streams streams, const Draw& draw) const {
  const int64_t count = seen.depth.size(0);
  const Tensor colours = plain_ != nullptr
                             ? PlainStreams(UnitColour(seen.colour), streams, draw)
                             : MaskAndAugment(seen.colour, at::ones_like(seen.depth, at::kFloat),
                                              bare_, FusedAugmentation(count, streams, draw))
                                   .unflatten(1, {-1, 3});
  const int64_t rows = colours.size(0);
  const Tensor masks = policy_.MaskReadsColour()
                           ? policy_.Mask({colours, PerStream(seen.depth, rows)})
                           : PerStream(policy_.Mask(seen), rows);
  const Tensor masked = Shifted(colours, config_.colour_offset) * masks.unsqueeze(2);
  return {Shifted(masked, config_.input_offset).flatten(1, 2), masks.slice(0, 0, count)};
}

Augmentation Viewer::FusedAugmentation(int64_t count, Streams streams, const Draw& draw) const {
  if (streams == Streams::kClean) return {};
  return {.draws = draw.Uniform(Stream::kAugmentation, count, kAugmentationDraws),
          .overlays = overlays_,
          .alone = streams == Streams::kAugmented};
}

Tensor Viewer::PlainStreams(const Tensor& colour, Streams streams, const Draw& draw) const {
  const Tensor augmented = plain_(colour, draw, overlays_, config_);
  return streams == Streams::kBoth ? at::cat({colour, augmented}) : augmented;
}

}  // namespace deguv
