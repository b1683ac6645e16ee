// A stack of convolutions and ReLUs as one differentiable operation.
#pragma once

#include <memory>

#include "ops/banded_conv.h"
#include "ops/conv_layer.h"
#include "ops/device.h"

namespace deguv {

namespace cpu {
struct ConvPlan;
}  // namespace cpu

// Holds no weights, and must outlive the backward pass. Thread-safe.
class ConvStack {
 public:
  ConvStack(ConvShape shape, const Compute& compute);

  [[nodiscard]] const ConvShape& shape() const { return shape_; }

  // From [N, C, H, W] to [N, H', W', C']. `parameters` are each layer's weight, then its bias.
  Tensor operator()(const Tensor& input, at::TensorList parameters) const;

  // The same in LibTorch's own operations.
  [[nodiscard]] Tensor Plain(const Tensor& input, at::TensorList parameters) const;

 private:
  ConvShape shape_;
  bool bf16_;
  std::shared_ptr<const cpu::ConvPlan> plan_;    // On a CPU.
  const kernels::TensorCores* cores_ = nullptr;  // On a GPU, unless cuDNN is to do it.
};

}  // namespace deguv
