// Guided backpropagation (Springenberg et al., 2015), in which ReLUs also stop negative gradients.
#pragma once

#include "ops/torch.h"

namespace deguv {

// Applies to what this thread computes while it lives, whenever the backward pass comes.
class Guided {
 public:
  Guided() { active_ = true; }
  Guided(const Guided&) = delete;
  ~Guided() { active_ = false; }

  static bool active() { return active_; }

 private:
  static inline thread_local bool active_ = false;
};

// A ReLU that heeds it.
inline Tensor Relu(const Tensor& input) {
  Tensor output = input.relu();
  if (Guided::active() && output.requires_grad())
    output.register_hook([](const Tensor& gradient) { return gradient.relu(); });
  return output;
}

}  // namespace deguv
