#include "policy/layers.h"

#include "absl/strings/str_cat.h"

namespace deguv {
namespace {

void AddLayerNorm(const std::string& name, DenseLayer& layer, Parameters& parameters) {
  layer.gain = parameters.Add(name + ".gain", at::ones(layer.weight.size(1)));
  layer.offset = parameters.Add(name + ".offset", at::zeros(layer.weight.size(1)));
}

}  // namespace

Convolutions::Convolutions(const ConvShape& shape, Parameters& parameters, const Options& options)
    : stack_(shape, parameters.compute()) {
  for (size_t i = 0; i < shape.layers.size(); ++i) {
    const auto& [inputs, outputs, kernel, stride, padding] = shape.layers[i];
    const bool last = i + 1 == shape.layers.size();
    const Tensor weight = at::zeros({kernel, kernel, inputs, outputs});
    const Tensor drawn = options.centre_only ? weight[kernel / 2][kernel / 2] : weight;
    drawn.copy_(
        parameters.Orthogonal(drawn.sizes(), last ? options.last_gain : std::numbers::sqrt2));
    const std::string name = absl::StrCat("conv", options.first_number + i);
    weights_.push_back(parameters.Add(name + ".weight", weight));
    weights_.push_back(parameters.Add(name + ".bias",
                                      at::full(outputs, last ? options.last_bias : 0, at::kFloat)));
  }
}

DenseNetwork DenseNetwork::Linear(const std::string& name, int64_t inputs, int64_t outputs,
                                  Parameters& parameters, Start start, bool bias) {
  DenseNetwork network(inputs, parameters.compute().bf16);
  if (outputs > 0) network.Append(name, outputs, parameters, start, bias);
  return network;
}

DenseNetwork DenseNetwork::Projection(bool wanted, int64_t inputs, const Config& config,
                                      Parameters& parameters) {
  DenseNetwork network =
      Linear("projection", inputs, wanted ? config.projection_size : 0, parameters);
  for (DenseLayer& layer : network.layers_) {
    AddLayerNorm("projection", layer, parameters);
    layer.activation = Activation::kTanh;
  }
  return network;
}

DenseNetwork DenseNetwork::Head(const std::string& name, int64_t inputs, int64_t outputs,
                                const Config& config, Parameters& parameters, Start last) {
  DenseNetwork network(inputs, parameters.compute().bf16);
  for (const int size : config.hidden_sizes) {
    const std::string numbered = absl::StrCat(name, ".", network.layers_.size());
    DenseLayer& layer = network.Append(numbered, size, parameters);
    if (config.hidden_layer_norm) AddLayerNorm(numbered, layer, parameters);
    layer.activation = Activation::kRelu;
  }
  network.Append(absl::StrCat(name, ".", network.layers_.size()), outputs, parameters, last);
  return network;
}

DenseLayer& DenseNetwork::Append(const std::string& name, int64_t outputs, Parameters& parameters,
                                 Start start, bool bias) {
  const std::array shape = {size_, outputs};
  const double bound = 1 / std::sqrt(size_);
  const auto draw = [&](at::IntArrayRef sizes) {
    return start == Start::kUniform ? parameters.Uniform(sizes, -bound, bound) : at::zeros(sizes);
  };
  DenseLayer& layer = layers_.emplace_back();
  layer.weight =
      parameters.Add(name + ".weight", start == Start::kOrthogonal ? parameters.Orthogonal(shape, 1)
                                       : start == Start::kSmall    ? parameters.Normal(shape, 0.02)
                                                                   : draw(shape));
  if (bias) layer.bias = parameters.Add(name + ".bias", draw(outputs));
  size_ = outputs;
  return layer;
}

}  // namespace deguv
