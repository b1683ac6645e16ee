// Loading the optional library that speaks DDS.
#pragma once

#include "absl/status/statusor.h"
#include "ros/graph.h"

namespace deguv::ros {

// Says what to install, if the library or Cyclone DDS is missing.
absl::Status CheckDds();

absl::StatusOr<std::unique_ptr<Graph>> Join(const Topics& topics);

}  // namespace deguv::ros
