// One observation, as exported policies take it and as Python's environments give it.
#pragma once

#include "common/frame.h"

namespace deguv {

struct Sight {
  Sight(int image_size, int frame_stack);

  // Drops the oldest picture. An episode's `first` fills the whole stack.
  void Push(const Frame& frame, bool first);

  std::vector<uint8_t> colour;  // [F, H, W, 3], oldest first.
  std::vector<uint16_t> depth;  // [F, H, W].
  // These are empty unless the policy reads them.
  std::vector<float> commands;  // The last action, then each gripper's summed command.
  std::vector<float> proprioception;
};

}  // namespace deguv
