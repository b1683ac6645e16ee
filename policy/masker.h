// The part that decides which pixels the encoder sees. Each file in maskers/ is one.
#pragma once

#include "policy/layers.h"
#include "policy/parts.h"

namespace deguv {

// Each picture gets its own mask. Const methods must be thread-safe.
class Masker {
 public:
  virtual ~Masker() = default;

  // From colour [N, 3, H, W] between 0 and 1, and depth [N, 1, H, W] as depth_encoding gives it, to
  // N x H x W values from 0 (hidden) to 1.
  virtual Tensor operator()(const Tensor& colour, const Tensor& depth) const = 0;
  // If not, the colour is undefined, and one mask serves a picture however it is augmented.
  [[nodiscard]] virtual bool ReadsColour() const { return true; }
};

using Maskers = Parts<Masker, const Config&, Parameters&>;

// The convolutions that the keys masker_channels and masker_kernels describe.
ConvShape MaskerShape(const Config& config, int inputs);

}  // namespace deguv
