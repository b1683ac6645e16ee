// The part that turns masked pictures into features, which actor and critic share.
#pragma once

#include "policy/layers.h"

namespace deguv {

ConvShape EncoderShape(const Config& config);

class Encoder {
 public:
  Encoder(const Config& config, Parameters& parameters);

  // From [N, 3F, H, W] to [N, feature_size()].
  Tensor operator()(const Tensor& views) const {
    return projection_(convolutions_(views).flatten(1));
  }
  [[nodiscard]] int64_t feature_size() const { return projection_.output_size(); }

  void Pack() { projection_.Pack(); }

 private:
  Convolutions convolutions_;
  DenseNetwork projection_;
};

}  // namespace deguv
