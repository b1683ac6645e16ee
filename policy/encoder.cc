#include "policy/encoder.h"

#include "common/config_check.h"
#include "policy/transformer.h"

namespace deguv {
namespace {

// From maps [N, H, W, C] to where each channel's softmax expects x and y, both from -1 to 1
// (Levine et al., 2016).
Tensor SpatialSoftmax(const Tensor& maps) {
  const Tensor line = at::linspace(-1, 1, maps.size(1), maps.options()).unsqueeze(1);
  const Tensor weights = maps.flatten(1, 2).softmax(1).view_as(maps);
  return at::stack({(weights.sum(1) * line).sum(1), (weights.sum(2) * line).sum(1)}, 2).flatten(1);
}

class ConvolutionalBody final : public Encoder::Body {
 public:
  ConvolutionalBody(const Config& config, Parameters& parameters)
      : stack_(config.frame_stack), keypoints_(config.encoder == "spatial_softmax") {
    Convolutions::Options options = Convolutions::OptionsFor(config);
    for (const ConvShape& shape : EncoderShapes(config)) {
      stages_.emplace_back(shape, parameters, options);
      options.first_number += static_cast<int>(shape.layers.size());
    }
  }

  Tensor operator()(const Tensor& views) const override {
    Tensor x = views;
    if (stages_.size() > 1) {
      x = stages_.front()(x.unflatten(1, {stack_, -1}).flatten(0, 1));
      x = x.permute({0, 3, 1, 2}).reshape({views.size(0), -1, x.size(1), x.size(2)});
    }
    x = stages_.back()(x);
    return keypoints_ ? SpatialSoftmax(x) : x.flatten(1);
  }

 private:
  int64_t stack_;
  bool keypoints_;
  std::vector<Convolutions> stages_;
};

std::unique_ptr<Encoder::Body> MakeBody(const Config& config, Parameters& parameters) {
  if (config.encoder == "vit") return MakeTransformer(config, parameters);
  return std::make_unique<ConvolutionalBody>(config, parameters);
}

}  // namespace

std::vector<ConvShape> EncoderShapes(const Config& config) {
  std::vector<ConvShape> shapes;
  int side = config.view_size();
  int channels = config.view_channels();
  for (int i = 0; config.encoder != "vit" && i < std::ssize(config.encoder_channels); ++i) {
    const bool joins = i == config.separate_layers;
    if (i == 0 || joins)
      shapes.push_back({.image_size = side, .final_relu = !joins || config.encoder_final_relu});
    const ConvLayer layer{.inputs = channels * (joins ? config.frame_stack : 1),
                          .outputs = config.encoder_channels[i],
                          .kernel = config.encoder_kernels[i],
                          .stride = config.encoder_strides[i]};
    shapes.back().layers.push_back(layer);
    side = layer.OutputSize(side);
    channels = layer.outputs;
  }
  return shapes;
}

Encoder::Encoder(const Config& config, Parameters& parameters)
    : parameters_(parameters),
      body_(MakeBody(config, parameters)),
      linear_(
          DenseNetwork::Linear("linear", BodyFeatures(config), config.encoder_linear, parameters)),
      projection_(DenseNetwork::Projection(config.shared_projection, linear_.output_size(), config,
                                           parameters)) {}

void Encoder::Pack() {
  body_->Pack();
  linear_.Pack();
  projection_.Pack();
}

}  // namespace deguv
