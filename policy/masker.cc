#include "policy/masker.h"

namespace deguv {

ConvShape MaskerShape(const Config& config, int inputs) {
  ConvShape shape{.image_size = config.image_size, .final_relu = false};
  const std::vector<int>& hidden = config.masker_channels;
  for (size_t i = 0; i <= hidden.size(); ++i) {
    shape.layers.push_back({.inputs = i == 0 ? inputs : hidden[i - 1],
                            .outputs = i == hidden.size() ? 1 : hidden[i],
                            .kernel = config.masker_kernels[i],
                            .padding = config.masker_kernels[i] / 2});
  }
  return shape;
}

}  // namespace deguv
