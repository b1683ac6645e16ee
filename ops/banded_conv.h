// A stack of convolutions as a GPU runs it in bfloat16: three launches a layer, of the kernels in
// kernels/convolve.h, which read the fp32 weights and write their gradients as these are stored.
#pragma once

#include "ops/conv_layer.h"
#include "ops/torch.h"

namespace deguv {

namespace kernels {
class TensorCores;
}  // namespace kernels

// Whether a block's shared memory holds each layer's weights beside a row of its windows.
bool FitsInBands(const ConvShape& shape);

// As ConvStack's operator.
Tensor BandedConvolutions(const ConvShape& shape, const kernels::TensorCores& cores,
                          const Tensor& input, at::TensorList parameters);

}  // namespace deguv
