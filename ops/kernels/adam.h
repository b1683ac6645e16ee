// Steps over flat buffers of weights.
#pragma once

#include "ops/kernels/portable.h"

namespace deguv::kernels {

// An item is a stretch of this many weights.
inline constexpr int64_t kStretch = 4096;

DEGUV_PORTABLE void ForStretch(int64_t item, int64_t size, auto team, const auto& body) {
  const int64_t first = item * kStretch;
  team.For(static_cast<int>(Min(kStretch, size - first)), [&](int i) { body(first + i); });
}

// Counts the step, and records the first fault. A single item.
struct BeginStep {
  DEGUV_PORTABLE void Run(int64_t /*item*/, auto team) const {
    team.For(1, [&](int) {
      if (*fault == 0 && !std::isfinite(*loss + *squared_norm)) *fault = code;
      ++*steps;
    });
  }

  const float *loss, *squared_norm;
  int64_t code;
  int64_t *fault, *steps;
};

// Adam (Kingma and Ba, 2015) on the clipped gradient. Does nothing after a fault.
struct AdamStep {
  DEGUV_PORTABLE void Run(int64_t item, auto team) const {
    constexpr double kBeta2 = 0.999;
    constexpr float kEpsilon = 1e-8;
    // Below this, the moments of a weight that gets no gradient would decay into slow denormals.
    constexpr float kNegligible = 1e-30;
    if (*fault != 0) return;
    const auto count = static_cast<double>(*steps);
    const auto step = static_cast<float>(rate / (1 - std::pow(static_cast<double>(beta1), count)));
    const auto unbias = static_cast<float>(1 / std::sqrt(1 - std::pow(kBeta2, count)));
    const float scale = clip > 0 ? Min(1.0F, clip / (std::sqrt(*squared_norm) + 1e-6F)) : 1.0F;
    ForStretch(item, size, team, [&](int64_t i) {
      const float g = gradient[i] * scale + decay * weights[i];
      const float m = mean[i] + (1 - beta1) * (g - mean[i]);
      const float v = square[i] + static_cast<float>(1 - kBeta2) * (g * g - square[i]);
      weights[i] -= step * m / (std::sqrt(v) * unbias + kEpsilon);
      mean[i] = std::abs(m) < kNegligible ? 0.0F : m;
      square[i] = v < kNegligible ? 0.0F : v;
    });
  }

  const float *gradient, *squared_norm;
  const int64_t *fault, *steps;
  int64_t size;
  float rate, beta1, clip, decay;
  float *weights, *mean, *square;
};

struct TrackWeights {
  DEGUV_PORTABLE void Run(int64_t item, auto team) const {
    const float share = steps != nullptr ? Max(rate, 1 / static_cast<float>(*steps)) : rate;
    ForStretch(item, size, team,
               [&](int64_t i) { follower[i] += share * (leader[i] - follower[i]); });
  }

  const float* leader;
  const int64_t* steps;
  int64_t size;
  float rate;
  float* follower;
};

}  // namespace deguv::kernels
