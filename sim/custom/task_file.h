// A user's own task, from a YAML file. docs/task-files.md is its manual.
#pragma once

#include "sim/tasks.h"

namespace deguv {

// See FindTask.
absl::StatusOr<const TaskInfo*> LoadTaskFile(const std::string& path, const std::string& pack);

}  // namespace deguv
