// A stack of dense layers as one differentiable operation.
#pragma once

#include <optional>
#include <span>

#include "ops/cpu/matmul.h"

namespace deguv {

enum class Activation : uint8_t { kNone, kRelu, kTanh };

// activation(LayerNorm(x weight + bias)). Without a `gain` there is no LayerNorm.
struct DenseLayer {
  Tensor weight;  // [inputs, outputs]; it may be a transposed view.
  Tensor bias;    // May be undefined.
  Tensor gain, offset;
  Activation activation = Activation::kNone;
  // On the CPU, a ready copy of a weight that seldom changes. Its owner keeps it up to date.
  std::optional<cpu::Packed> packed;
};

// From [N, inputs] to [N, outputs].
Tensor Dense(const Tensor& input, std::span<const DenseLayer> layers, bool bf16);

// The same in LibTorch's own operations. It is what runs on a GPU, where UsePrecision says whether
// products are rounded.
Tensor PlainDense(const Tensor& input, std::span<const DenseLayer> layers);

}  // namespace deguv
