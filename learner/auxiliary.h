// The part that gives the encoder a loss besides the critic's.
#pragma once

#include <functional>

#include "ops/device.h"

namespace deguv {

// The encoder's features, each [B, feature size].
struct AuxiliaryInput {
  Tensor augmented;  // The only one that carries a gradient.
  Tensor clean, next;
};

using AuxiliaryLoss = std::function<Tensor(const AuxiliaryInput&)>;

// The one that the key `auxiliary_loss` names; empty for none.
AuxiliaryLoss MakeAuxiliaryLoss(const Config& config, const Compute& compute);

}  // namespace deguv
