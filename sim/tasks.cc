#include "sim/tasks.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "common/status.h"
#include "common/text.h"
#include "sim/custom/task_file.h"

namespace deguv {

// Each is defined in the task's own file.
TaskInfo LiftTask();
TaskInfo LiftRedTask();
TaskInfo DoorTask();
TaskInfo NutTask();
TaskInfo PegTask();
TaskInfo CatchTask();
TaskInfo BalanceTask();
TaskInfo SwingUpTask();
TaskInfo SpinTask();
TaskInfo StandTask();
TaskInfo WalkTask();
TaskInfo ReacherTask();
TaskInfo PointTask();
TaskInfo SpotTask();

std::span<const TaskInfo> Tasks() {
  static const std::vector<TaskInfo> kTasks = {
      LiftTask(),  LiftRedTask(), DoorTask(),    NutTask(),  PegTask(),
      CatchTask(), BalanceTask(), SwingUpTask(), SpinTask(), StandTask(),
      WalkTask(),  ReacherTask(), PointTask(),   SpotTask()};
  return kTasks;
}

bool IsTaskFile(std::string_view name) {
  return absl::EndsWithIgnoreCase(name, ".yaml") || absl::EndsWithIgnoreCase(name, ".yml");
}

bool IsRemoteTask(std::string_view name) {
  return absl::StartsWithIgnoreCase(name, kRemotePrefix) && !IsTaskFile(name);
}

std::function<absl::StatusOr<const TaskInfo*>(std::string_view, std::string)>& RemoteTaskFinder() {
  static std::remove_reference_t<decltype(RemoteTaskFinder())> finder;
  return finder;
}

absl::StatusOr<const TaskInfo*> FindTask(std::string_view name, const std::string& files) {
  if (IsTaskFile(name)) return LoadTaskFile(std::string(name), files);
  if (IsRemoteTask(name) && RemoteTaskFinder()) return RemoteTaskFinder()(name, files);
  ASSIGN_OR_RETURN(const std::string found, Choose("task", name, NamesOf(Tasks())));
  return &*std::ranges::find(Tasks(), found, &TaskInfo::name);
}

std::vector<std::string> TaskInfo::AllModes() const {
  std::vector<std::string> all = modes;
  all.insert(all.end(), further_modes.begin(), further_modes.end());
  return all;
}

Layout TaskInfo::LayoutFor(const Config& config) const {
  const int actions = action_size(config);
  return {.image_size = config.image_size,
          .action_size = actions,
          .state_size = (config.command_history ? actions + summed_commands : 0) +
                        (HasProprioception(config) ? proprioception : 0)};
}

}  // namespace deguv
