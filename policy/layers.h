// The layers that networks are built from. Unless asked otherwise, weights start orthogonal and
// biases at zero.
#pragma once

#include <string>
#include <vector>

#include "ops/conv_stack.h"
#include "ops/dense.h"
#include "policy/parameters.h"

namespace deguv {

class Convolutions {
 public:
  struct Options {
    bool centre_only = false;  // Whether kernels start at zero around their centres.
    double last_gain = std::numbers::sqrt2, last_bias = 0;
    int first_number = 0;  // In the weights' names.
  };
  static Options OptionsFor(const Config& config) {
    return {.centre_only = config.convolution_start == "centre"};
  }

  Convolutions(const ConvShape& shape, Parameters& parameters, const Options& options);

  // From [N, C, H, W] to [N, H', W', C'].
  Tensor operator()(const Tensor& input) const { return stack_(input, weights_); }

 private:
  ConvStack stack_;
  std::vector<Tensor> weights_;
};

class DenseNetwork {
 public:
  // kSmall is normal with a deviation of 0.02; kUniform is torch.nn's default, biases included.
  enum class Start : uint8_t { kOrthogonal, kZero, kSmall, kUniform };

  // One layer with no activation. With no `outputs`, it passes its input through.
  static DenseNetwork Linear(const std::string& name, int64_t inputs, int64_t outputs,
                             Parameters& parameters, Start start = Start::kOrthogonal,
                             bool bias = true);
  // Linear, LayerNorm and tanh. If not `wanted`, or of no size, it passes its input through.
  static DenseNetwork Projection(bool wanted, int64_t inputs, const Config& config,
                                 Parameters& parameters);
  // The hidden layers, then a linear one.
  static DenseNetwork Head(const std::string& name, int64_t inputs, int64_t outputs,
                           const Config& config, Parameters& parameters,
                           Start last = Start::kOrthogonal);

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
  DenseLayer& Append(const std::string& name, int64_t outputs, Parameters& parameters,
                     Start start = Start::kOrthogonal, bool bias = true);

  std::vector<DenseLayer> layers_;
  int64_t size_;
  bool bf16_;
};

}  // namespace deguv
