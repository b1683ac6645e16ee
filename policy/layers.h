// The layers that networks are built from. Weights start orthogonal, and biases at zero.
#pragma once

#include <string>
#include <vector>

#include "ops/conv_stack.h"
#include "ops/dense.h"
#include "policy/parameters.h"

namespace deguv {

class Convolutions {
 public:
  struct Start {
    double gain, bias;
  };
  static constexpr Start kForRelu = {.gain = std::numbers::sqrt2, .bias = 0};

  Convolutions(const ConvShape& shape, Parameters& parameters, Start last_layer = kForRelu);

  // From [N, C, H, W] to [N, H', W', C'].
  Tensor operator()(const Tensor& input) const { return stack_(input, weights_); }
  [[nodiscard]] int64_t output_size() const;  // H' W' C'.

 private:
  ConvStack stack_;
  std::vector<Tensor> weights_;
};

class DenseNetwork {
 public:
  // Linear, LayerNorm and tanh. If not `wanted`, it passes its input through.
  static DenseNetwork Projection(bool wanted, int64_t inputs, const Config& config,
                                 Parameters& parameters);
  // The hidden layers, then a linear one.
  static DenseNetwork Head(const std::string& name, int64_t inputs, int64_t outputs,
                           const Config& config, Parameters& parameters);

  Tensor operator()(const Tensor& input) const {
    return layers_.empty() ? input : Dense(input, layers_, bf16_);
  }
  [[nodiscard]] int64_t output_size() const { return size_; }

  // Speeds up calls on the CPU. Once called, it must be called after every change of the weights.
  void Pack() {
    for (DenseLayer& layer : layers_) layer.packed.emplace(cpu::ViewOf(layer.weight), bf16_);
  }

 private:
  DenseNetwork(int64_t inputs, bool bf16) : size_(inputs), bf16_(bf16) {}
  void Append(const std::string& name, int64_t outputs, bool normalise, Activation activation,
              Parameters& parameters);

  std::vector<DenseLayer> layers_;
  int64_t size_;
  bool bf16_;
};

}  // namespace deguv
