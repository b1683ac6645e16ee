// A run's latest checkpoint and its task. The run may be in progress.
#pragma once

#include "learner/checkpoint.h"
#include "sim/tasks.h"

namespace deguv {

struct SavedRun {
  static absl::StatusOr<SavedRun> Open(const Path& run_dir);

  Checkpoint checkpoint;
  const TaskInfo* task = nullptr;
};

}  // namespace deguv
