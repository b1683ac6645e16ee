// Counts a run's experience once, however its shards come, go and forget.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "replay/totals.h"

namespace deguv {

// The shards are the record, but what they have lost still counts, since it earned updates.
// Not thread-safe.
class Ledger {
 public:
  // The last two are the total() and lost() that the run's checkpoint remembers.
  Ledger(size_t shards, const Totals& total, const Totals& lost)
      : counted_(shards), lost_(lost), unclaimed_(total.Beyond(lost)) {}

  // Takes a shard's lifetime totals at a start, its own or ours. Returns what this shows to be
  // lost.
  Totals Meet(size_t shard, const Totals& lifetime) {
    std::optional<Totals>& counted = counted_[shard];
    Totals missing;
    if (counted) {
      missing = counted->Beyond(lifetime);
      counted = *counted - missing;
    } else {
      counted = lifetime;
      unclaimed_ = unclaimed_.Beyond(lifetime);
      if (met() == std::ssize(counted_)) missing = std::exchange(unclaimed_, {});
    }
    lost_ = lost_ + missing;
    return missing;
  }

  // Takes a met shard's totals up to a chunk. Returns whether that had not been counted.
  bool Count(size_t shard, const Totals& through) {
    if (through.chunks <= counted(shard).chunks) return false;
    counted_[shard] = through;
    return true;
  }

  [[nodiscard]] Totals counted(size_t shard) const { return counted_[shard].value_or(Totals()); }
  [[nodiscard]] int64_t met() const {
    return std::ranges::count_if(counted_, [](const auto& totals) { return totals.has_value(); });
  }
  [[nodiscard]] Totals total() const {
    Totals sum = lost_ + unclaimed_;
    for (size_t shard = 0; shard < counted_.size(); ++shard) sum = sum + counted(shard);
    return sum;
  }
  [[nodiscard]] const Totals& lost() const { return lost_; }

 private:
  std::vector<std::optional<Totals>> counted_;
  Totals lost_;
  Totals unclaimed_;  // Remembered, and presumably on the shards not yet met.
};

}  // namespace deguv
