#include "policy/layers.h"

#include "absl/strings/str_cat.h"

namespace deguv {

Convolutions::Convolutions(const ConvShape& shape, Parameters& parameters, Start last_layer)
    : stack_(shape, parameters.compute()) {
  for (size_t i = 0; i < shape.layers.size(); ++i) {
    const ConvLayer& layer = shape.layers[i];
    const Start start = i + 1 < shape.layers.size() ? kForRelu : last_layer;
    weights_.push_back(parameters.AddOrthogonal(
        absl::StrCat("conv", i, ".weight"),
        {layer.kernel, layer.kernel, layer.inputs, layer.outputs}, start.gain));
    weights_.push_back(parameters.Add(absl::StrCat("conv", i, ".bias"),
                                      at::full({layer.outputs}, start.bias, at::kFloat)));
  }
}

int64_t Convolutions::output_size() const {
  const ConvShape& shape = stack_.shape();
  int side = shape.image_size;
  for (const ConvLayer& layer : shape.layers) side = layer.OutputSize(side);
  return int64_t{side} * side * shape.layers.back().outputs;
}

DenseNetwork DenseNetwork::Projection(bool wanted, int64_t inputs, const Config& config,
                                      Parameters& parameters) {
  DenseNetwork network(inputs, parameters.compute().bf16);
  if (wanted)
    network.Append("projection", config.projection_size, true, Activation::kTanh, parameters);
  return network;
}

DenseNetwork DenseNetwork::Head(const std::string& name, int64_t inputs, int64_t outputs,
                                const Config& config, Parameters& parameters) {
  DenseNetwork network(inputs, parameters.compute().bf16);
  const auto next_name = [&] { return absl::StrCat(name, ".", network.layers_.size()); };
  for (const int size : config.hidden_sizes) {
    network.Append(next_name(), size, config.hidden_layer_norm, Activation::kRelu, parameters);
  }
  network.Append(next_name(), outputs, false, Activation::kNone, parameters);
  return network;
}

void DenseNetwork::Append(const std::string& name, int64_t outputs, bool normalise,
                          Activation activation, Parameters& parameters) {
  DenseLayer& layer = layers_.emplace_back();
  layer.weight = parameters.AddOrthogonal(name + ".weight", {size_, outputs}, 1);
  layer.bias = parameters.Add(name + ".bias", at::zeros({outputs}));
  if (normalise) {
    layer.gain = parameters.Add(name + ".gain", at::ones({outputs}));
    layer.offset = parameters.Add(name + ".offset", at::zeros({outputs}));
  }
  layer.activation = activation;
  size_ = outputs;
}

}  // namespace deguv
