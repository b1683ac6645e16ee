// A thread that does jobs of which only the newest matters.

#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"

namespace deguv {

// Thread-safe. Destroying it drops a job that has not begun.
class Background {
 public:
  using Job = std::function<absl::Status()>;

  Background();

  // Replaces any job that has not begun.
  void Submit(Job job);
  // Waits until no job is left, and returns the last one's result.
  absl::Status Finish();

 private:
  void Work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Job next_ ABSL_GUARDED_BY(mutex_);
  bool busy_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status result_ ABSL_GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace deguv
