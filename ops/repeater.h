// Work that is done again and again, and that a GPU replays as one CUDA graph.

#pragma once

#include <memory>

#include "absl/functional/function_ref.h"
#include "ops/device.h"

namespace deguv {

// Not thread-safe.
class Repeater {
 public:
  // On a GPU, the runs before the one that is recorded. cuDNN picks its algorithms in them.
  static constexpr int kRehearsals = 2;

  static std::unique_ptr<Repeater> Make(const Compute& compute);
  virtual ~Repeater() = default;

  // `work` must queue the same operations on the same tensors every time, read no result, and
  // change nothing on the host: once it has been recorded, it is no longer called.
  virtual void Run(absl::FunctionRef<void()> work) { work(); }
};

// Defined in cuda/graph.cc.
std::unique_ptr<Repeater> MakeCudaGraph();

}  // namespace deguv
