// Sums over chunks.
#pragma once

#include <algorithm>
#include <cstdint>

namespace deguv {

struct Totals {
  Totals operator+(const Totals& t) const {
    return {chunks + t.chunks, transitions + t.transitions, frames + t.frames, bytes + t.bytes};
  }
  Totals operator-(const Totals& t) const {
    return *this + Totals{-t.chunks, -t.transitions, -t.frames, -t.bytes};
  }
  // The difference, or zero where that is negative.
  [[nodiscard]] Totals Beyond(const Totals& t) const {
    return *this - Totals{std::min(chunks, t.chunks), std::min(transitions, t.transitions),
                          std::min(frames, t.frames), std::min(bytes, t.bytes)};
  }

  int64_t chunks = 0, transitions = 0, frames = 0, bytes = 0;
};

}  // namespace deguv
