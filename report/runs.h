// Reading run directories, finished or not.
#pragma once

#include <map>
#include <optional>

#include "common/table.h"
#include "sim/experiment.h"

namespace deguv {

// By mode, then by measure: return, success, and the mask's coverage, robot and objects.
using Scores = std::map<std::string, Scalars>;

struct Run {
  Path folder;
  Config config;
  std::string task;  // Task files of one name and different contents get different names.
  std::vector<std::string> modes;  // Of the closing evaluation, in order.
  Settings departures;
  // Those as " key=value": the ones that all runs of its suite have, and the rest.
  std::string shared, variant;
  std::optional<Scores> scores;  // The closing evaluation's, if it has finished.
  Table training, validation;

  // Runs of one task and method have the same configuration, but for the seed and the machine.
  [[nodiscard]] std::string method() const {
    return config.algorithm + ", " + config.preset + variant;
  }
};

// Each path is a run directory, or a folder of them. Sorted by task, algorithm, method and seed.
absl::StatusOr<std::vector<Run>> ReadRuns(const std::vector<std::string>& paths);

// Whether the folder holds the closing evaluation of this configuration, with its budget spent.
bool HasFinished(const Path& folder, const Config& config);

// The fewest settings that make the experiment from its task, algorithm and preset. They leave out
// the seed and what only suits the machine.
Settings Departures(const Experiment& experiment);

// What comes before the slash.
inline std::string SuiteOf(const std::string& task) { return task.substr(0, task.find('/')); }

}  // namespace deguv
