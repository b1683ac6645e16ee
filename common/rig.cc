#include "common/rig.h"

#include <algorithm>

namespace deguv {

int Rig::action_size() const {
  int size = 0;
  for (const ActionPart& part : actions) size += part.size;
  return size;
}

int Rig::grippers() const {
  return static_cast<int>(std::ranges::count(actions, "gripper", &ActionPart::kind));
}

void Rig::SumCommands(const float* action, int steps, float* sums) const {
  for (const ActionPart& part : actions) {
    if (part.kind == "gripper") {
      const int direction = (*action > 0) - (*action < 0);
      *sums = std::clamp<float>(*sums + 2 * direction * part.speed * steps / control_rate, -1, 1);
      ++sums;
    }
    action += part.size;
  }
}

}  // namespace deguv
