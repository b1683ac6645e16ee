// A configuration and its task.
#pragma once

#include "sim/tasks.h"

namespace deguv {

struct Experiment {
  // Finds the task that the settings name, in its `files` if there are any, and configures it.
  static absl::StatusOr<Experiment> Make(Settings settings, const std::string& files = "");

  // Makes and resets each of the modes, so that pictures which cannot be read are found out now.
  // Returns where each one's come from.
  [[nodiscard]] absl::StatusOr<std::map<std::string, std::string>> TryModes(
      const std::vector<std::string>& modes) const;
  [[nodiscard]] std::vector<std::string> FinalModes() const {
    return config.final_modes == "all" ? task->AllModes() : task->modes;
  }
  // The modes that were typed, in the task's spelling. None means the final ones, and "all" all.
  [[nodiscard]] absl::StatusOr<std::vector<std::string>> ChooseModes(
      const std::vector<std::string>& typed) const;
  [[nodiscard]] Appearances appearances() const {
    return config.appearances == "test" ? Appearances::kTest : Appearances::kValidation;
  }

  Config config;
  const TaskInfo* task;
};

// A name for files that belong to the task.
std::string FileNameFor(const std::string& task);

// TASK-ALGORITHM-PRESET-seedN, with any `detail` before the seed.
std::string RunName(const Config& config, const std::string& detail = "");

}  // namespace deguv
