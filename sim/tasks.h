// The list of tasks.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/config.h"
#include "sim/environment.h"

namespace deguv {

using MadeEnvironment = absl::StatusOr<std::unique_ptr<Environment>>;

struct TaskInfo {
  [[nodiscard]] Layout LayoutFor(const Config& config) const;

  std::string name;
  std::string description;
  std::vector<std::string> modes;  // The first is the one that training sees.
  int horizon;                     // Control steps in a full episode.
  bool has_arm;                    // Whether `controller` applies.
  int summed_commands;             // The size of Environment::SummedCommands.
  int (*action_size)(const Config&);
  MadeEnvironment (*make)(const Config&, const EnvironmentOptions&);
};

std::span<const TaskInfo> Tasks();

// Ignores letter case; otherwise suggests the nearest name.
absl::StatusOr<const TaskInfo*> FindTask(std::string_view name);

}  // namespace deguv
