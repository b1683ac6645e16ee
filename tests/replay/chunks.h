// Small chunks for the replay's tests.
#pragma once

#include "replay/chunk.h"
#include "tests/helpers.h"

namespace deguv {

inline constexpr Layout kLayout{.image_size = 4, .action_size = 2, .state_size = 1};
inline constexpr uint64_t kRun = 77;

// Its lease is its sequence number, so that tests can tell which arrived.
inline proto::Chunk TestChunk(uint64_t sequence, int transitions = 10) {
  proto::Chunk chunk = EncodeChunk(NoiseEpisode(kLayout, transitions, sequence), kLayout);
  chunk.set_run(kRun);
  chunk.set_writer(1);
  chunk.set_sequence(sequence);
  chunk.set_lease(sequence);
  return chunk;
}

}  // namespace deguv
