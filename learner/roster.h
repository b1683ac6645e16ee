// The actors and evaluators that have called lately.
#pragma once

#include <mutex>
#include <unordered_map>

#include "absl/base/thread_annotations.h"
#include "absl/time/time.h"

namespace deguv {

// Thread-safe.
class Roster {
 public:
  enum class Doing : uint8_t { kWaiting, kPlaying, kEvaluating };
  struct Headcount {
    int actors = 0, playing = 0, evaluators = 0;
  };

  void Note(uint64_t worker, Doing doing, absl::Time now) {
    const std::scoped_lock lock(mutex_);
    if (live_.size() < kMostWorkers || live_.contains(worker)) live_[worker] = {doing, now};
  }
  void Remove(uint64_t worker) {
    const std::scoped_lock lock(mutex_);
    live_.erase(worker);
  }
  [[nodiscard]] bool Has(uint64_t worker) const {
    const std::scoped_lock lock(mutex_);
    return live_.contains(worker);
  }
  [[nodiscard]] int64_t size() const {
    const std::scoped_lock lock(mutex_);
    return std::ssize(live_);
  }

  // Forgets those that have gone quiet.
  Headcount Count(absl::Time now) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(live_, [&](const auto& worker) { return now - worker.second.seen > kTerm; });
    Headcount count;
    for (const auto& [id, worker] : live_) {
      ++(worker.doing == Doing::kEvaluating ? count.evaluators : count.actors);
      count.playing += worker.doing == Doing::kPlaying ? 1 : 0;
    }
    return count;
  }

 private:
  static constexpr absl::Duration kTerm = absl::Seconds(10);
  static constexpr size_t kMostWorkers = 100'000;
  struct Worker {
    Doing doing;
    absl::Time seen;
  };

  mutable std::mutex mutex_;
  std::unordered_map<uint64_t, Worker> live_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace deguv
