// One shard's chunks: an append-only log on disk, of bounded size.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "common/files.h"
#include "replay/totals.h"

namespace deguv {

// Thread-safe. proto/replay.proto gives the meaning of its calls and errors.
class Shard {
 public:
  // Claims the folder and recovers what it holds, passing over damaged records.
  static absl::StatusOr<std::unique_ptr<Shard>> Open(const Path& folder);

  absl::StatusOr<proto::ShardStatus> Bind(const proto::Binding& binding);

  // The chunk is neither safe nor readable until Commit.
  absl::Status Append(const proto::Chunk& chunk);
  // Makes everything appended so far durable. Callers that arrive together share one sync.
  absl::Status Commit();

  absl::StatusOr<std::vector<proto::ReadReply>> Read(const proto::ReadRequest& request,
                                                     std::chrono::milliseconds wait);

  [[nodiscard]] proto::ShardStatus Status() const;

 private:
  struct Entry {
    std::shared_ptr<const File> segment;
    int64_t offset;
    Totals own, through;
  };

  Shard(Path folder, File claim) : folder_(std::move(folder)), claim_(std::move(claim)) {}

  absl::Status Recover(const Path& path) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status StartSegment() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Index(const proto::Chunk& chunk, int64_t bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Evict() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  [[nodiscard]] absl::Status CheckRun(uint64_t run) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Path folder_;
  const File claim_;
  std::mutex sync_mutex_;  // Taken before mutex_.
  mutable std::mutex mutex_;
  std::condition_variable committed_;

  proto::Binding binding_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::shared_ptr<const File>> segments_ ABSL_GUARDED_BY(mutex_);
  int64_t end_ ABSL_GUARDED_BY(mutex_) = 0;  // Of the last segment.
  Totals before_segment_ ABSL_GUARDED_BY(mutex_);
  std::deque<Entry> entries_ ABSL_GUARDED_BY(mutex_);
  Totals appended_ ABSL_GUARDED_BY(mutex_);
  Totals durable_ ABSL_GUARDED_BY(mutex_);
  Totals held_ ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, uint64_t> last_sequence_ ABSL_GUARDED_BY(mutex_);
  // After a failed sync the kernel may drop the pages and report success next time.
  absl::Status sync_failure_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace deguv
