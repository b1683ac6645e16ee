// The part that turns features into actions: SAC's squashed Gaussian, or DrQ-v2's noisy tanh.
#pragma once

#include "common/frame.h"
#include "policy/layers.h"

namespace deguv {

struct ActionSample {
  // [B, 1], for SAC's head. Computed only on demand, since acting has no use for it.
  [[nodiscard]] Tensor LogProbability() const;

  Tensor action;  // [B, A], within (-1, 1).
  Tensor noise, log_std;
};

class Head {
 public:
  Head(const Config& config, const Layout& layout, int64_t feature_size, Parameters& parameters);

  [[nodiscard]] bool has_entropy() const { return !noise_scale_.defined(); }

  // `noise` is standard normal, or zero for the action that evaluation takes. DrQ-v2 clips it when
  // `learning`.
  ActionSample operator()(const Tensor& features, const Tensor& state, const Tensor& noise,
                          bool learning) const;

  // Sets DrQ-v2's noise for the transitions that earn so many updates, an int64 on the device.
  void Schedule(const Tensor& updates) const;
  // That noise's deviation. It is not trained, and travels with the weights.
  [[nodiscard]] NamedTensors Untrained(const std::string& prefix) const;

  void Pack() {
    projection_.Pack();
    layers_.Pack();
  }

 private:
  Config config_;
  DenseNetwork projection_, layers_;
  Tensor noise_scale_;
};

}  // namespace deguv
