#include "sim/tasks.h"

#include <algorithm>

#include "common/status.h"
#include "common/text.h"

namespace deguv {

// Each is defined in the task's own file.
TaskInfo LiftTask();
TaskInfo PointTask();

std::span<const TaskInfo> Tasks() {
  static const std::vector<TaskInfo> kTasks = {LiftTask(), PointTask()};
  return kTasks;
}

absl::StatusOr<const TaskInfo*> FindTask(std::string_view name) {
  ASSIGN_OR_RETURN(const std::string found, Choose("task", name, NamesOf(Tasks())));
  return &*std::ranges::find(Tasks(), found, &TaskInfo::name);
}

Layout TaskInfo::LayoutFor(const Config& config) const {
  const int actions = action_size(config);
  return {.image_size = config.image_size,
          .action_size = actions,
          .state_size = config.command_history ? actions + summed_commands : 0};
}

}  // namespace deguv
