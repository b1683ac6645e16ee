// Learning curves, as CSV and as TensorBoard events.
#pragma once

#include <string>

#include "common/table.h"

namespace deguv {

// Appends to NAME.csv and to tensorboard/ in the run directory. Not thread-safe.
class Curves {
 public:
  Curves(const Path& run_dir, const std::string& name, int64_t epoch);

  absl::Status Append(int64_t frames, Scalars row) const;

 private:
  std::string name_;
  Path table_, events_;
};

}  // namespace deguv
