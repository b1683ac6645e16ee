// The part that turns views into features, which actor and critic share.
#pragma once

#include <memory>

#include "policy/layers.h"

namespace deguv {

// The convolutions that see each picture alone, if any, and then those that see the stack.
std::vector<ConvShape> EncoderShapes(const Config& config);

class Encoder {
 public:
  // From views [N, F C, H, W] to [N, BodyFeatures(config)].
  class Body {
   public:
    virtual ~Body() = default;
    virtual Tensor operator()(const Tensor& views) const = 0;
    virtual void Pack() {}
  };

  // The parameters must outlive it.
  Encoder(const Config& config, Parameters& parameters);

  // To [N, feature_size()].
  Tensor operator()(const Tensor& views) const { return projection_(linear_((*body_)(views))); }
  [[nodiscard]] int64_t feature_size() const { return projection_.output_size(); }

  [[nodiscard]] const Parameters& parameters() const { return parameters_; }

  // As DenseNetwork's.
  void Pack();

 private:
  const Parameters& parameters_;
  std::unique_ptr<Body> body_;
  DenseNetwork linear_, projection_;
};

}  // namespace deguv
