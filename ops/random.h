// The update's random draws. Each is a function of the seed, its purpose, the update's number and
// its place, so a resumed run, or a run on another device, draws the same.
#pragma once

#include "common/random.h"
#include "ops/torch.h"

namespace deguv {

struct Draw {
  // [samples, width], from 0 up to 1.
  [[nodiscard]] Tensor Uniform(Stream purpose, int64_t samples, int64_t width) const;
  [[nodiscard]] Tensor Normal(Stream purpose, int64_t samples, int64_t width) const;
  // int64 [count], uniform over the part of a ring that `window` gives as (start, length).
  [[nodiscard]] Tensor Rows(Stream purpose, int64_t count, const Tensor& window,
                            int64_t capacity) const;

  // Draws that are independent of these, and of any other fork's.
  [[nodiscard]] Draw Fork(uint64_t index) const {
    return {DeriveSeed(seed, Stream::kFork, index), update};
  }

  uint64_t seed;
  Tensor update;  // An int64 on the device, so that no draw needs the host.
};

}  // namespace deguv
