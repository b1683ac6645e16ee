// The list of tasks.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/config.h"
#include "sim/environment.h"

namespace deguv {

struct Scene;

using MadeEnvironment = absl::StatusOr<std::unique_ptr<Environment>>;

struct TaskInfo {
  [[nodiscard]] Layout LayoutFor(const Config& config) const;
  [[nodiscard]] bool HasProprioception(const Config& config) const {
    return config.proprioception && proprioception > 0;
  }
  [[nodiscard]] std::vector<std::string> AllModes() const;

  std::string name;
  std::string description;
  std::vector<std::string> modes;  // Scored by default. The first is the one that training sees.
  std::vector<std::string> further_modes;  // Scored on request.
  int horizon = 0;                         // Control steps in a full episode.
  bool has_arm = false;                    // Whether `controller` applies.
  int summed_commands = 0;                 // The sizes of Environment's vectors of these names.
  int proprioception = 0;
  TaskSettings settings;
  std::function<int(const Config&)> action_size;
  std::function<MadeEnvironment(const Config&, const EnvironmentOptions&)> make;
  std::function<absl::StatusOr<const Scene*>()> scene;  // If a task file may build on it.
  std::string
      files;  // Of a task file: it and all that it names, packed. Of a remote task: its offer.
  std::optional<Rig> rig;                            // If it cannot be surveyed.
  std::function<absl::Status(const Config&)> check;  // If some configurations cannot suit it.
};

// The built-in ones.
std::span<const TaskInfo> Tasks();

// Whether the name is the path of a task file, by its ending.
bool IsTaskFile(std::string_view name);

// Whether it names a task that another process offers. Those are found by a function that remote/
// supplies, since this folder knows nothing of gRPC.
inline constexpr std::string_view kRemotePrefix = "remote/";
bool IsRemoteTask(std::string_view name);
std::function<absl::StatusOr<const TaskInfo*>(std::string_view, std::string)>& RemoteTaskFinder();

// Ignores letter case; otherwise suggests the nearest name. A task file is read from `files` if
// there are any, and otherwise from the disk. The result lasts as long as the process.
absl::StatusOr<const TaskInfo*> FindTask(std::string_view name, const std::string& files = "");

}  // namespace deguv
