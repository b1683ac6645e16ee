// Gathering, shifting and encoding stored pictures.
#pragma once

#include "ops/kernels/portable.h"

namespace deguv::kernels {

// An item is one picture of one sample's stack.
template <typename T>
struct GatherPlanes {
  DEGUV_PORTABLE void Run(int64_t item, auto team) const {
    const float* draw = draws + item / stack * 2;
    const int down = static_cast<int>(draw[0] * static_cast<float>(2 * shift + 1)) - shift;
    const int right = static_cast<int>(draw[1] * static_cast<float>(2 * shift + 1)) - shift;
    const int pixels = size * size;
    for (int plane = 0; plane < planes; ++plane) {
      const T* from = store + (slots[item] * planes + plane) * pixels;
      T* to = gathered + (item * planes + plane) * pixels;
      // One straight copy is right everywhere but on the edges that repeat.
      const int offset = down * size + right;
      const int first = Max(0, -offset);
      team.For(pixels - first - Max(0, offset),
               [&](int i) { to[first + i] = from[first + i + offset]; });
      const auto mend = [&](int y, int x) {
        to[y * size + x] =
            from[Clamp(y + down, 0, size - 1) * size + Clamp(x + right, 0, size - 1)];
      };
      for (int y = down < 0 ? 0 : size - down; y < (down < 0 ? -down : size); ++y) {
        team.For(size, [&](int x) { mend(y, x); });
      }
      for (int x = right < 0 ? 0 : size - right; x < (right < 0 ? -right : size); ++x) {
        team.For(size, [&](int y) { mend(y, x); });
      }
    }
  }

  const T* store;
  const int64_t* slots;
  const float* draws;
  int stack, planes, size, shift;
  T* gathered;
};

// An item is one picture.
struct EncodeDepth {
  DEGUV_PORTABLE void Run(int64_t item, auto team) const {
    constexpr float kFar = 65.535;
    const auto encode = [&](const auto& from_metres) {
      team.For(pixels, [&](int i) {
        const auto millimetres = static_cast<uint16_t>(depth[item * pixels + i]);
        encoded[item * pixels + i] =
            from_metres(millimetres == 0 ? kFar : static_cast<float>(millimetres) * 1e-3F);
      });
    };
    if (wrapped) {
      // The authors rescale OpenGL's depth buffer, whose near plane is at 0.01061 m, into a byte.
      encode([](float z) {
        const float level = std::floor(256.0F - 270.6F / z);
        return (level - 256 * std::floor(level / 256)) / 255 - 0.5F;
      });
    } else {
      encode([&](float z) { return Clamp(scale * (centre - z), -limit, limit); });
    }
  }

  const int16_t* depth;
  int pixels;
  bool wrapped;
  float centre, scale, limit;
  float* encoded;
};

}  // namespace deguv::kernels
