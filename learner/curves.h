// Learning curves, as CSV and as TensorBoard events.
#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"
#include "common/files.h"

namespace deguv {

using Scalars = std::map<std::string, double>;  // NaN where there is no value yet.

// Appends to NAME.csv and to tensorboard/ in the run directory. Not thread-safe.
class Curves {
 public:
  Curves(const Path& run_dir, const std::string& name, int64_t epoch);

  // Every row must have the same keys.
  absl::Status Append(int64_t frames, const Scalars& row) const;

 private:
  std::string name_;
  Path table_, events_;
};

}  // namespace deguv
