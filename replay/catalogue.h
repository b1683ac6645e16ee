// Where a shard's chunks lie, and what is known of them without reading them.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "common/files.h"
#include "replay/totals.h"

namespace deguv {

// proto/replay.proto explains these.
struct ChunkFacts {
  uint64_t writer = 0, sequence = 0, lease = 0, policy_version = 0;
  int64_t transitions = 0, frames = 0;
  double total_reward = 0;
  std::optional<bool> success;
};

struct Catalogue {
  struct Entry {
    [[nodiscard]] Totals own() const { return {1, facts.transitions, facts.frames, bytes}; }

    ChunkFacts facts;
    std::shared_ptr<const File> segment;
    int64_t offset, bytes;
    Totals through;  // The lifetime's, up to and including this chunk.
  };

  // Notes a record at the end of the last segment.
  void Add(const ChunkFacts& facts, int64_t bytes) {
    Entry& entry = entries.emplace_back(facts, segments.back(), end, bytes);
    entry.through = lifetime = lifetime + entry.own();
    held = held + entry.own();
    end += bytes;
    last_sequence[facts.writer] = facts.sequence;
  }

  std::deque<std::shared_ptr<const File>> segments;
  int64_t end = 0;          // Of the last segment.
  bool can_extend = false;  // Whether there is a last segment, with a sound header.
  std::deque<Entry> entries;
  Totals before_segment, lifetime, held;
  std::map<uint64_t, uint64_t> last_sequence;  // By writer.
};

}  // namespace deguv
