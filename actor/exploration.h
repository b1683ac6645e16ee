// The randomness in an actor's actions.
#pragma once

#include <cmath>
#include <vector>

#include "common/random.h"

namespace deguv {

// One episode's.
class Exploration {
 public:
  Exploration(uint64_t seed, int action_size, double correlation)
      : random_(DeriveSeed(seed, Stream::kExploration)),
        correlation_(correlation),
        noise_(action_size) {
    for (float& value : noise_) value = static_cast<float>(random_.Normal());
  }

  // Standard normal at every decision, and correlated with the one before.
  const std::vector<float>& NextNoise() {
    const double fresh = std::sqrt(1 - correlation_ * correlation_);
    for (float& value : noise_)
      value = static_cast<float>(correlation_ * value + fresh * random_.Normal());
    return noise_;
  }

  std::vector<float> UniformAction() {
    std::vector<float> action(noise_.size());
    for (float& value : action) value = static_cast<float>(random_.Uniform(-1, 1));
    return action;
  }

 private:
  Random random_;
  double correlation_;
  std::vector<float> noise_;
};

}  // namespace deguv
