// A stack of convolutions as a GPU runs it: on cuDNN, with channels padded for the tensor cores.
//
// Forward, bias and ReLU are part of each convolution. Backward, they share one pass between the
// convolutions. It also runs on a CPU, slowly, so that it can be tested there.

#pragma once

#include "ops/conv_layer.h"
#include "ops/torch.h"

namespace deguv {

// As ConvStack's operator.
Tensor PaddedConvolutions(const ConvShape& shape, bool bf16, const Tensor& input,
                          at::TensorList parameters);

}  // namespace deguv
