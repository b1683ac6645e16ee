// The part that turns masked pictures into features, which actor and critic share.
#pragma once

#include "policy/layers.h"

namespace deguv {

class Encoder {
 public:
  Encoder(const Config& config, Parameters& parameters);

  // From [N, 3F, H, W] to [N, feature_size()].
  Tensor operator()(const Tensor& views) const {
    return projection_(convolutions_(views).flatten(1));
  }
  [[nodiscard]] int64_t feature_size() const { return projection_.output_size(); }

 private:
  Convolutions convolutions_;
  DenseNetwork projection_;
};

}  // namespace deguv
