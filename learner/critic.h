// Two Q networks on the encoder's features.
#pragma once

#include "common/frame.h"
#include "policy/layers.h"

namespace deguv {

class Critic {
 public:
  static constexpr const char* kProjection = "projection";  // Its first weights' name.

  Critic(const std::string& name, const Config& config, const Layout& layout, int64_t feature_size,
         const Compute& compute)
      : parameters_(name, compute, config.seed),
        feature_size_(feature_size),
        embeds_(config.encoder_linear == 0),
        projection_(
            DenseNetwork::Projection(!config.shared_projection, feature_size, config, parameters_)),
        first_(MakeHead("q1", config, layout)),
        second_(MakeHead("q2", config, layout)) {
    parameters_.Seal();
  }

  // Both values, as [N, 2].
  Tensor operator()(const Tensor& features, const Tensor& state, const Tensor& action) const {
    const Tensor input = at::cat({projection_(features), state, action}, 1);
    return at::cat({first_(input), second_(input)}, 1);
  }

  // Few numbers, for an auxiliary loss: the projection, unless the encoder ends in a linear layer.
  [[nodiscard]] Tensor Embed(const Tensor& features) const {
    return embeds_ ? projection_(features) : features;
  }
  [[nodiscard]] int64_t embedding_size() const {
    return embeds_ ? projection_.output_size() : feature_size_;
  }
  [[nodiscard]] bool embeds() const { return embeds_; }

  [[nodiscard]] const Parameters& parameters() const { return parameters_; }

 private:
  DenseNetwork MakeHead(const std::string& name, const Config& config, const Layout& layout) {
    return DenseNetwork::Head(name,
                              projection_.output_size() + layout.state_size + layout.action_size, 1,
                              config, parameters_);
  }

  Parameters parameters_;
  int64_t feature_size_;
  bool embeds_;
  DenseNetwork projection_, first_, second_;
};

}  // namespace deguv
