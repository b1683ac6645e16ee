// The part that decides which pixels the encoder sees.
#pragma once

#include <memory>

#include "ops/conv_layer.h"
#include "ops/frames.h"
#include "policy/parameters.h"

namespace deguv {

class Masker {
 public:
  virtual ~Masker() = default;

  // [B, F, H, W], from 0 (hidden) to 1. Each picture gets its own mask.
  virtual Tensor operator()(const Observation& observation) const = 0;
};

ConvShape DepthMaskerShape(const Config& config);

// The one that the key `masker` names.
std::unique_ptr<Masker> MakeMasker(const Config& config, Parameters& parameters);

}  // namespace deguv
