// Finding out what a robot would have to match.
#pragma once

#include "sim/tasks.h"

namespace deguv {

// The task's camera and controls. The speeds of hands are measured, by moving them.
absl::StatusOr<Rig> Survey(const TaskInfo& task, Config config);

}  // namespace deguv
