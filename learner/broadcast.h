// Serialised weights, on their way from the learner to actors and evaluators.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "absl/base/thread_annotations.h"

namespace deguv {

struct Snapshot {
  int64_t epoch, updates, frames;
  std::string bytes;
};

// Holds only the newest snapshot, so a slow reader skips versions and never holds up the learner.
// Thread-safe.
class Broadcast {
 public:
  void Publish(Snapshot snapshot) {
    auto shared = std::make_shared<const Snapshot>(std::move(snapshot));
    const std::scoped_lock lock(mutex_);
    newest_.swap(shared);
  }

  // Null before the first.
  [[nodiscard]] std::shared_ptr<const Snapshot> Newest() const {
    const std::scoped_lock lock(mutex_);
    return newest_;
  }

 private:
  mutable std::mutex mutex_;

  std::shared_ptr<const Snapshot> newest_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace deguv
