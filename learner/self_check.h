// Trust in a device's kernels, before a run depends on them.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "ops/device.h"
#include "ops/transfer.h"

namespace deguv {

// Fails, naming the tensor, if one is off by more than a twentieth of its length.
absl::Status CompareTensors(const NamedTensors& found, const NamedTensors& expected);

struct DeviceCheck {
  std::string name;
  std::function<absl::Status(const Config& config, const Compute& compute)> run;
};

// Each makes small trials of the configuration's own parts and sizes of picture.
const std::vector<DeviceCheck>& DeviceChecks();

// Runs them all, and stops at the first mismatch.
absl::Status CheckDevice(const Config& config, const Compute& compute);

}  // namespace deguv
