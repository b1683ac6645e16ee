// Taking the values that a rollout gives in place of those that a task would draw.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/environment.h"

namespace deguv {

struct Placeable {
  std::string name;
  std::span<double> values;  // Overwritten if the options name it.
  double low, high;
};

// Refuses any other name.
absl::Status ReadPlacement(const EnvironmentOptions& options, const std::vector<Placeable>& known);

}  // namespace deguv
