// One shard: checks what it is sent, and keeps it in a store.
#pragma once

#include <atomic>

#include "absl/time/time.h"
#include "replay/segments.h"
#include "replay/store.h"

namespace deguv {

// Thread-safe. proto/replay.proto gives the meaning of its calls and errors.
class Shard {
 public:
  // Claims the folder and recovers what it holds. Given a `run_name`, it binds to no other, so that
  // the last experiment's learner, still on its way out, cannot take the new one's folder.
  static absl::StatusOr<std::unique_ptr<Shard>> Open(const Path& folder, std::string run_name = "");

  absl::StatusOr<proto::ShardStatus> Bind(const proto::Binding& binding);

  // The chunk is neither safe nor readable until Commit.
  absl::Status Append(const proto::Chunk& chunk);
  absl::Status Commit() { return NoteDisk(store_.Commit()); }

  absl::StatusOr<std::vector<proto::ReadReply>> Read(const proto::ReadRequest& request,
                                                     std::chrono::milliseconds wait);
  absl::Status Finish(uint64_t run);

  [[nodiscard]] proto::ShardStatus Status() const;
  [[nodiscard]] bool finished() const { return finished_; }
  // What only a restart can mend.
  [[nodiscard]] absl::Status failure() const { return store_.failure(); }

 private:
  Shard(const Path& folder, std::string run_name, File claim, Recovered found);

  [[nodiscard]] absl::Status CheckRun(uint64_t run) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  [[nodiscard]] absl::StatusOr<proto::Binding> BindingFor(uint64_t run) const;
  // Remembers a disk's failure for the status, and makes it one that callers retry.
  absl::Status NoteDisk(const absl::Status& status);

  const Path folder_;
  const std::string run_name_;
  const File claim_;
  Store store_;
  std::atomic<bool> finished_ = false;
  mutable std::mutex mutex_;
  proto::Binding binding_ ABSL_GUARDED_BY(mutex_);
  bool bound_ ABSL_GUARDED_BY(mutex_) = false;
  std::string problem_ ABSL_GUARDED_BY(mutex_);
  absl::Time problem_ends_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace deguv
