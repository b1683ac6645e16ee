// Running another program to its end.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "common/files.h"

namespace deguv {

struct ChildOptions {
  std::vector<std::string> environment;  // NAME=VALUE, before this process's own.
  Path log;  // Its standard error is added to this file, if one is named.
};

// Returns its standard output, if it succeeds. A stop sends it SIGTERM, and gives Cancelled.
absl::StatusOr<std::string> RunChild(const std::vector<std::string>& command,
                                     const std::stop_token& stop, const ChildOptions& options = {});

// The file that this process runs.
std::string OwnProgram();

}  // namespace deguv
