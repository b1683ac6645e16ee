// Counter-based random numbers: the same on every device, in any order.
#pragma once

#include <ATen/core/PhiloxRNGEngine.h>

#include <numbers>

#include "ops/kernels/portable.h"

namespace deguv::kernels {

// Philox, keyed by the seed and purpose, and counted by update and element.
struct Source {
  [[nodiscard]] DEGUV_PORTABLE at::Philox4_32 For(int64_t element) const {
    return at::Philox4_32(key, *update, element);
  }

  uint64_t key;
  const int64_t* update;
};

// An item is a sample.
struct DrawNumbers {
  DEGUV_PORTABLE void Run(int64_t item, auto team) const {
    team.For(per_item, [&](int i) {
      at::Philox4_32 bits = source.For(item * per_item + i);
      const auto uniform = [&] { return static_cast<float>(bits() >> 8) * 0x1p-24F; };
      float value = uniform();
      if (normal) {  // Box and Muller's transform.
        value = std::sqrt(-2 * std::log(1 - value)) *
                std::cos(2 * std::numbers::pi_v<float> * uniform());
      }
      numbers[item * per_item + i] = value;
    });
  }

  Source source;
  bool normal;
  int per_item;
  float* numbers;
};

// A single item.
struct DrawRows {
  DEGUV_PORTABLE void Run(int64_t /*item*/, auto team) const {
    team.For(count, [&](int i) {
      at::Philox4_32 bits = source.For(i);
      const uint64_t high = bits();
      const uint64_t place = (high << 32 | bits()) % static_cast<uint64_t>(window[1]);
      rows[i] = (window[0] + static_cast<int64_t>(place)) % capacity;
    });
  }

  Source source;
  const int64_t* window;  // Its start and its length.
  int64_t capacity;
  int count;
  int64_t* rows;
};

}  // namespace deguv::kernels
