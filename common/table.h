// The tables of numbers that a run keeps, as CSV with a header.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/files.h"

namespace deguv {

using Scalars = std::map<std::string, double>;  // NaN where there is no value.

struct Table {
  std::vector<std::string> columns;
  std::vector<Scalars> rows;
};

// Leaves out a last row that is still being written. A file that does not exist has no rows.
absl::StatusOr<Table> ReadTable(const Path& path);

// Makes the file if need be. New columns go after the others, and are empty in earlier rows. The
// column `frames` comes first.
absl::Status AppendRow(const Path& path, const Scalars& row);

}  // namespace deguv
