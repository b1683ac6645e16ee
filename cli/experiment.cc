#include "cli/experiment.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/files.h"
#include "common/status.h"
#include "common/text.h"

namespace deguv {

absl::StatusOr<std::map<std::string, std::string>> Experiment::TryModes(
    const std::vector<std::string>& modes) const {
  std::map<std::string, std::string> pictures;
  for (const std::string& mode : modes) {
    ASSIGN_OR_RETURN(const auto environment,
                     task->make(config, {.mode = mode, .appearances = appearances()}));
    RETURN_IF_ERROR(environment->Reset(/*seed=*/0, /*scene=*/0));
    pictures[mode] = environment->pictures();
  }
  return pictures;
}

absl::StatusOr<std::vector<std::string>> Experiment::ChooseModes(
    const std::vector<std::string>& typed) const {
  if (typed.empty()) return task->modes;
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

}  // namespace deguv
