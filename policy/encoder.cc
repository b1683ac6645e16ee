#include "policy/encoder.h"

namespace deguv {

ConvShape EncoderShape(const Config& config) {
  ConvShape shape{.image_size = config.image_size, .final_relu = true};
  for (size_t i = 0; i < config.encoder_channels.size(); ++i) {
    shape.layers.push_back(
        {.inputs = i == 0 ? 3 * config.frame_stack : config.encoder_channels[i - 1],
         .outputs = config.encoder_channels[i],
         .kernel = config.encoder_kernels[i],
         .stride = config.encoder_strides[i]});
  }
  return shape;
}

Encoder::Encoder(const Config& config, Parameters& parameters)
    : convolutions_(EncoderShape(config), parameters),
      projection_(DenseNetwork::Projection(config.shared_projection, convolutions_.output_size(),
                                           config, parameters)) {}

}  // namespace deguv
