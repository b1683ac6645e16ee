// Makes the encoder's input for an update: masks, strongly augments and crops, in the configured
// order.
#pragma once

#include "learner/augmentations.h"
#include "policy/policy.h"

namespace deguv {

enum class Streams : uint8_t { kClean, kAugmented, kBoth };

// The streams that the critic learns from.
Streams CriticStreams(const Config& config);

struct Views {
  Tensor input;  // [B, F C, H, W] for each stream, the clean one first.
  Tensor mask;   // [B, F, H, W], of the first stream.
};

class Viewer {
 public:
  // The policy must outlive it.
  Viewer(const Config& config, const Policy& policy, Tensor overlays);

  // Differentiable in the masker's weights.
  Views operator()(const Observation& seen, Streams streams, const Draw& draw) const;

 private:
  [[nodiscard]] Views Fused(const Observation& seen, Streams streams, const Draw& draw) const;
  [[nodiscard]] Views MaskThenAugment(const Observation& seen, Streams streams,
                                      const Draw& draw) const;
  [[nodiscard]] Views AugmentThenMask(const Observation& seen, Streams streams,
                                      const Draw& draw) const;
  [[nodiscard]] Augmentation FusedAugmentation(int64_t count, Streams streams,
                                               const Draw& draw) const;
  // The streams of fp32 colour, under a plain augmentation.
  [[nodiscard]] Tensor PlainStreams(const Tensor& colour, Streams streams, const Draw& draw) const;

  Config config_;
  Config bare_;  // With no offsets, so that views are colours.
  const Policy& policy_;
  Tensor overlays_;
  PlainAugmentation plain_;
};

}  // namespace deguv
