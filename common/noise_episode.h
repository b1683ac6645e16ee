// Experience with no meaning, for checks and tests.
#pragma once

#include "common/frame.h"
#include "common/random.h"

namespace deguv {

// Every number is uniform: colours up to 256, depths up to `farthest`, and the rest up to 1.
inline Episode NoiseEpisode(const Layout& layout, int transitions, uint64_t seed,
                            int farthest = 65536) {
  Random random(seed);
  const auto fill = [&](auto& values, int64_t count, double high) {
    values.resize(count);
    for (auto& value : values) value = random.Uniform(0, high);
  };
  Episode episode{.frames = 2 * transitions};
  fill(episode.colour, layout.pixels() * 3 * (transitions + 1), 256);
  fill(episode.depth, layout.pixels() * (transitions + 1), farthest);
  fill(episode.states, int64_t{layout.state_size} * (transitions + 1), 1);
  fill(episode.actions, int64_t{layout.action_size} * transitions, 1);
  fill(episode.rewards, transitions, 1);
  return episode;
}

}  // namespace deguv
