// When episodes are played, when they enter the learner's replay, and when it updates.
#pragma once

#include <functional>
#include <memory>

#include "learner/credit.h"
#include "replay/reader.h"

namespace deguv {

// Only credit() may be used from other threads than the learner's.
class Schedule {
 public:
  // What a schedule needs to know, and may ask the learner to do.
  struct Parts {
    Config config;
    Layout layout;
    int horizon;
    int64_t epoch;
    Counts start;
    std::function<void(const Episode&)> admit;
    std::function<void(bool wait)> publish;  // The acting weights.
    std::function<void()> save;
  };

  virtual ~Schedule() = default;

  virtual Credit& credit() = 0;
  virtual void Receive(Delivery delivery) = 0;
  virtual bool UpdateDue() = 0;
  virtual void CountUpdate() = 0;
  [[nodiscard]] virtual Counts counts() const = 0;
  // The budget of frames, that is.
  [[nodiscard]] virtual bool BudgetSpent() const = 0;
};

// Actors and learner work at once, and episodes enter as they arrive.
std::unique_ptr<Schedule> MakePacedSchedule(Schedule::Parts parts);

// They take turns, so that nothing depends on timing. It needs encoded arrivals, and shards that
// each keep LockstepCapacity transitions.
std::unique_ptr<Schedule> MakeLockstepSchedule(Schedule::Parts parts);
int64_t LockstepCapacity(const Config& config, int horizon);

}  // namespace deguv
