// A sweep's file, and the runs that it asks for.
#pragma once

#include "common/files.h"
#include "sim/experiment.h"

namespace deguv {

struct PlannedRun {
  // As arguments of `deguv train`.
  [[nodiscard]] std::vector<std::string> Arguments() const;

  std::string name;  // Of its directory. It stays the same as the grid grows.
  Settings settings;
  Experiment experiment;
};

// The file maps keys to values. A list of values is an axis of the grid, as is `variants`, a list
// of such maps. The `overrides` apply to every run. Checks each run's configuration.
absl::StatusOr<std::vector<PlannedRun>> ReadGrid(const Path& file, const Settings& overrides);

}  // namespace deguv
