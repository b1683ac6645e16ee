// The learner's copy of the replay, on its device. Each picture is held once; stacks are put
// together as a batch is drawn.
#pragma once

#include <deque>

#include "common/frame.h"
#include "ops/frames.h"
#include "ops/random.h"

namespace deguv {

// B transitions of up to n steps each. The pictures are already shifted.
struct Batch {
  Tensor rows;  // int64 [B]: where the replay holds them.
  Observation now, next;
  Tensor action;    // [B, A].
  Tensor reward;    // [B, 1]: the discounted sum over those steps.
  Tensor discount;  // [B, 1]: of the next observation's value; 0 after a true terminal.
};

struct ReplaySize {
  int64_t transitions, pictures;
};

// Not thread-safe.
class DeviceReplay {
 public:
  enum Time : uint8_t { kNow, kAfterWindow, kAfterOneStep, kTimes };

  static int64_t Bytes(const Config& config, const Layout& layout, const ReplaySize& size);

  DeviceReplay(const Config& config, const Layout& layout, const ReplaySize& size,
               at::Device device);

  // Evicts the oldest episodes to make room. Returns false for one that could never fit.
  bool Add(const Episode& episode);
  [[nodiscard]] int64_t transitions() const { return rows_.length; }

  // Uniform over the transitions held, of which there must be some.
  [[nodiscard]] Batch Sample(const Draw& draw) const;
  [[nodiscard]] Tensor DrawRows(const Draw& draw, int64_t count) const;
  // The rows' pictures, with no state, under the shifts that `draw` gives to that time.
  [[nodiscard]] Observation Observe(const Tensor& rows, Time time, const Draw& draw) const;

 private:
  struct Ring {
    [[nodiscard]] int64_t end() const { return (start + length) % capacity; }
    void Drop(int64_t count);
    // Copies rows to the ring's end in `store`.
    void Write(const Tensor& store, const Tensor& on_host) const;

    int64_t capacity, start = 0, length = 0;
  };

  const Config config_;
  const Layout layout_;
  Ring rows_, pictures_;
  std::deque<ReplaySize> episodes_;
  Tensor colour_, depth_;  // By picture.
  Tensor slots_;           // By transition and Time: the F pictures.
  Tensor numbers_;         // By transition: action, reward, discount, state and next state.
  Tensor window_;          // rows_.start and rows_.length.
};

}  // namespace deguv
