#include "sim/experiment.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/files.h"
#include "common/status.h"
#include "common/text.h"

namespace deguv {

absl::StatusOr<Experiment> Experiment::Make(Settings settings, const std::string& files) {
  ASSIGN_OR_RETURN(const Config named, NamedConfig(settings));
  ASSIGN_OR_RETURN(const TaskInfo* task, FindTask(named.task, files));
  settings.emplace_back("task", task->name);
  ASSIGN_OR_RETURN(Config config, MakeConfig(settings, task->settings));
  if (config.frames > 0 && config.frames < config.action_repeat)
    return Invalid("frames must be at least action_repeat, which is ", config.action_repeat);
  ASSIGN_OR_RETURN(config.train_mode, Choose("train_mode", config.train_mode, task->AllModes()));
  if (task->check) RETURN_IF_ERROR(Within(task->name, task->check(config)));
  return Experiment{std::move(config), task};
}

absl::StatusOr<std::map<std::string, std::string>> Experiment::TryModes(
    const std::vector<std::string>& modes) const {
  std::map<std::string, std::string> pictures;
  for (const std::string& mode : modes) {
    ASSIGN_OR_RETURN(const auto environment,
                     task->make(config, {.mode = mode, .appearances = appearances()}));
    if (!IsRemoteTask(task->name)) RETURN_IF_ERROR(environment->Reset(/*seed=*/0, /*scene=*/0));
    pictures[mode] = environment->pictures();
  }
  return pictures;
}

absl::StatusOr<std::vector<std::string>> Experiment::ChooseModes(
    const std::vector<std::string>& typed) const {
  if (typed.empty()) return FinalModes();
  if (typed.size() == 1 && absl::EqualsIgnoreCase(typed[0], "all")) return task->AllModes();
  std::vector<std::string> modes;
  for (const std::string& name : typed) {
    ASSIGN_OR_RETURN(const std::string mode, Choose("mode", name, task->AllModes()));
    if (std::ranges::count(modes, mode) == 0) modes.push_back(mode);
  }
  return modes;
}

std::string FileNameFor(const std::string& task) {
  return IsTaskFile(task) ? Path(task).stem().string() : absl::StrReplaceAll(task, {{"/", "-"}});
}

std::string RunName(const Config& config, const std::string& detail) {
  return absl::StrCat(FileNameFor(config.task), "-", config.algorithm, "-", config.preset, detail,
                      "-seed", config.seed);
}

}  // namespace deguv
