// Winograd's F(4, 3) down the columns of a picture (Lavin and Gray, 2016): four rows of a 3x3
// convolution from six 1x3 ones, in place of twelve. Its transforms only mix whole rows, so they
// vectorise for any number of channels. In fp32; bfloat16 has too few digits for them.
#pragma once

#include <span>

#include "ops/cpu/conv_plan.h"

namespace deguv::cpu {

// These two convert between a sweep's three rows of taps and the six products' one each, which
// take twice the room. A row of biases follows the weights on both sides.
void SpreadWeights(const Pass& pass, const Sweep& sweep, const float* packed, float* spread);
void GatherGradient(const Sweep& sweep, const float* spread, float* packed);

// One image of the pass, given each sweep's spread weights. `gate` is its twin, or null.
void WinogradConvolve(const Pass& pass, std::span<float* const> weights, const float* source,
                      float* target, bool relu, const float* gate);

// Adds one image of a forward pass to each sweep's spread weight gradient.
void WinogradAddGradient(const Pass& pass, const float* source, const float* twin,
                         std::span<float* const> sums);

}  // namespace deguv::cpu
