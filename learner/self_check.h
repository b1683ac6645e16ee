// Trust in a device's kernels, before a run depends on them.
#pragma once

#include "absl/status/status.h"
#include "ops/device.h"

namespace deguv {

// Makes a small update of each preset with `compute`, and again on the CPU in fp32. Fails, naming
// the optimiser, if their gradients differ by more than `tolerance` of their length.
absl::Status CheckAgainstCpu(const Compute& compute, double tolerance = 0.05);

}  // namespace deguv
