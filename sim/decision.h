// One action, held for several control steps.
#pragma once

#include "sim/environment.h"

namespace deguv {

struct Decision {
  Outcome outcome;  // That of the last step, with the sum of the rewards.
  int frames = 0;   // Not counting one that diverged.
};

// Stops early if the episode does.
inline Decision Hold(Environment& environment, std::span<const float> action, int steps) {
  Decision decision;
  Outcome& last = decision.outcome;
  while (decision.frames < steps && !last.terminal && !last.truncated) {
    const float so_far = last.reward;
    last = environment.Step(action);
    if (last.diverged) break;
    last.reward += so_far;
    ++decision.frames;
  }
  return decision;
}

}  // namespace deguv
