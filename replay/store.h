// A shard's core: an append-only log on disk, of bounded size. To it, a chunk is only bytes.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "common/random.h"
#include "replay/catalogue.h"

namespace deguv {

// Thread-safe.
class Store {
 public:
  using Entries = std::vector<Catalogue::Entry>;
  // Gives the payload that opens a new segment.
  using Header = std::function<std::string(const Catalogue&)>;
  struct Sums {
    Totals lifetime, held;
  };

  // All that the catalogue lists must be durable.
  Store(Path folder, Catalogue catalogue);

  // Comes before any Append, and may come again. `capacity` is in transitions.
  absl::Status Configure(int64_t capacity, Header header);

  // Drops a repeat. The chunk is neither safe nor readable until Commit.
  absl::Status Append(const ChunkFacts& facts, std::string_view payload);
  // Makes everything appended so far durable. Callers that arrive together share one sync.
  absl::Status Commit();

  // These three see only what is durable.
  Entries From(uint64_t first, size_t most, std::chrono::milliseconds wait);
  [[nodiscard]] Entries Draw(size_t count, Random& random) const;
  [[nodiscard]] Sums sums() const;

  // After a failed sync the kernel may drop the pages and report success next time, so the store
  // acknowledges nothing more.
  [[nodiscard]] absl::Status failure() const;

 private:
  absl::Status StartSegment() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Evict() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // How many entries are numbered below `number`.
  [[nodiscard]] int64_t CountBelow(uint64_t number) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Path folder_;
  std::mutex sync_mutex_;  // Taken before mutex_.
  mutable std::mutex mutex_;
  std::condition_variable committed_;
  Catalogue catalogue_ ABSL_GUARDED_BY(mutex_);
  Totals durable_ ABSL_GUARDED_BY(mutex_);
  int64_t capacity_ ABSL_GUARDED_BY(mutex_) = 0;
  Header header_ ABSL_GUARDED_BY(mutex_);
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
};

// Empty if the record is damaged or cannot be read, so that a bad sector costs only its chunk.
std::string ReadPayload(const Catalogue::Entry& entry);

}  // namespace deguv
