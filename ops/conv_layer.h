// The shape of a stack of convolutions.
#pragma once

#include <vector>

namespace deguv {

// Square, with a bias. Its weight is [kernel, kernel, inputs, outputs].
struct ConvLayer {
  [[nodiscard]] int OutputSize(int size) const {
    return (size + 2 * padding - kernel) / stride + 1;
  }

  int inputs, outputs, kernel;
  int stride = 1;
  int padding = 0;  // Of zeros.
};

// ReLU follows every layer but the last, and that too if `final_relu`.
struct ConvShape {
  [[nodiscard]] bool HasRelu(size_t layer) const { return layer + 1 < layers.size() || final_relu; }
  int image_size;
  std::vector<ConvLayer> layers;
  bool final_relu;
};

// What a backward pass is to compute, and how. See guided.h.
struct ConvGradients {
  bool input, parameters, guided;
};

}  // namespace deguv
