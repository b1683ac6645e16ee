// The report as one HTML page that needs no other file, and runs no script.
#pragma once

#include "report/tables.h"

namespace deguv {

absl::StatusOr<std::string> Page(const std::vector<Run>& runs,
                                 const std::vector<TextTable>& tables);

}  // namespace deguv
