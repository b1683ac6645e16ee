// Runs a ConvPlan. Each thread takes micro-batches through all the layers while they are in its
// cache. Tensors are contiguous fp32; `parameters` are each layer's weight, then its bias.
#pragma once

#include <vector>

#include "ops/cpu/conv_plan.h"
#include "ops/torch.h"

namespace deguv::cpu {

// From [N, C, H, W] to [N, H', W', C']. Fills `activations`, if given, for the backward pass.
Tensor ConvForward(const ConvPlan& plan, const Tensor& input, at::TensorList parameters,
                   std::vector<Tensor>* activations);

// The input's gradient, then each parameter's. Those not wanted are undefined.
std::vector<Tensor> ConvBackward(const ConvPlan& plan, const Tensor& output,
                                 const Tensor& output_gradient, at::TensorList parameters,
                                 at::TensorList activations, ConvGradients wanted);

}  // namespace deguv::cpu
