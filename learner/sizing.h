// What a configuration asks of the machine.
#pragma once

#include "learner/device_replay.h"
#include "ops/device.h"

namespace deguv {

struct ReplayPlan {
  ReplaySize size;
  bool whole;  // Otherwise it holds a rotating sample.
};

// Room for replay_capacity, or for all that the budget of frames can bring if that is less. If that
// does not fit, or resident_transitions says so, room for a sample. Checks the memory.
absl::StatusOr<ReplayPlan> PlanReplay(const Config& config, const Layout& layout, int horizon,
                                      int64_t frames_so_far, const Compute& compute);

// Refuses, with the numbers, what would not fit in the device's free memory.
absl::Status CheckMemory(const Config& config, const Layout& layout, const ReplaySize& replay,
                         const Compute& compute);

// Likewise for the environments of this many actors on this machine.
absl::Status CheckActorMemory(const Config& config, const Layout& layout, int horizon, int actors);

// How many actors this machine should run beside the learner: as many as have both a core and
// credit to play on.
int DefaultActors(const Config& config, int horizon, const Compute& compute);

// The key `threads`, or else as many as an update of this size can keep busy. A small update
// leaves a core to each of the `actors` on this machine; beside a large one they mostly wait.
int LearnerThreads(const Config& config, int actors);

}  // namespace deguv
