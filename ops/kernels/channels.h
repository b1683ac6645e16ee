// The passes around a GPU's convolutions. Activations are held channels last, as T (float or
// bfloat16), with the channels padded to whole groups: the shape that tensor cores need.

#pragma once

#include <c10/util/BFloat16.h>

#include <array>
#include <cstdint>

#include "ops/kernels/portable.h"

namespace deguv::kernels {

inline constexpr int kGroupChannels = 8;

// Aligned, so that a GPU thread moves it whole.
template <typename T>
struct alignas(kGroupChannels * sizeof(T)) Group {
  std::array<T, kGroupChannels> channels;
};

// Between fp32 pictures, in either order of pixels and channels, and padded ones. An item is one
// picture.
template <typename T>
struct Repack {
  DEGUV_PORTABLE void Run(int64_t item, auto team) const {
    float* picture = plain + item * pixels * channels;
    team.For(pixels * groups, [&](int i) {
      Group<T>& stored = padded[item * pixels * groups + i];
      const int first = i % groups * kGroupChannels;
      float* values = picture + int64_t{i / groups} * pixel_stride + first * channel_stride;
      Group<T> group = to_padded ? Group<T>{} : stored;
      for (int c = 0; c < kGroupChannels; ++c) {
        if (first + c >= channels) continue;
        if (to_padded) {
          group.channels[c] = values[c * channel_stride];
        } else {
          values[c * channel_stride] = group.channels[c];
        }
      }
      if (to_padded) stored = group;
    });
  }

  float* plain;
  Group<T>* padded;
  int pixels, channels, groups;
  int64_t pixel_stride, channel_stride;  // In `plain`.
  bool to_padded;
};

// Takes a gradient back through ReLU in place, and sums it for the bias, in one pass. An item is
// kRounds rounds of `lanes` groups. `lanes` is a multiple of a pixel's groups, so that each lane
// meets the same channels in every round.
template <typename T>
struct GateAndSum {
  static constexpr int kRounds = 32;

  DEGUV_PORTABLE void Run(int64_t item, auto team) const {
    team.For(lanes, [&](int lane) {
      Group<float> sum{};
      const int64_t end = Min(count, (item + 1) * kRounds * lanes);
      for (int64_t i = item * kRounds * lanes + lane; i < end; i += lanes) {
        Group<T> group = gradient[i];
        if (output != nullptr) {
          const Group<T> gate = output[i];
          for (int c = 0; c < kGroupChannels; ++c) {
            if (static_cast<float>(gate.channels[c]) <= 0) group.channels[c] = 0.0F;
          }
          gradient[i] = group;
        }
        for (int c = 0; c < kGroupChannels; ++c)
          sum.channels[c] += static_cast<float>(group.channels[c]);
      }
      sums[item * lanes + lane] = sum;
    });
  }

  Group<T>* gradient;
  const Group<T>* output;  // Null for a layer without ReLU.
  int64_t count;
  int lanes;
  Group<float>* sums;  // [items, lanes].
};

}  // namespace deguv::kernels
