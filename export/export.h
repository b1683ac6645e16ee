// From a policy to an ONNX graph that holds all of its preprocessing.
#pragma once

#include "policy/policy.h"
#include "serving/pilot.h"

namespace deguv {

inline constexpr double kExportTolerance = 1e-4;

// The policy computes in fp32. Fills in the file's graph, and its card's `reads_depth`.
absl::Status TraceGraph(const Policy& policy, PolicyFile& file);

// Shows both the same pictures, as one episode, and returns the largest difference in any action
// or mask.
absl::StatusOr<double> LargestDifference(const Policy& policy, const ExportedPolicy& exported,
                                         std::span<const Frame> frames);

}  // namespace deguv
