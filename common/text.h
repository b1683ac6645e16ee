// Reading names that users type, and writing quantities that they read.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace deguv {

// Returns the choice that equals `name` but for letter case. Otherwise the error names `kind`
// and suggests the nearest choice.
absl::StatusOr<std::string> Choose(std::string_view kind, std::string_view name,
                                   std::span<const std::string> choices);

// The `name` of each row of a table.
std::vector<std::string> NamesOf(const auto& rows) {
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const auto& row : rows) names.push_back(row.name);
  return names;
}

// Accepts "120000", "120_000" and "1.2e5".
absl::StatusOr<double> ParseNumber(std::string_view text);

std::string FormatBytes(double bytes);       // "1.5 GiB"
std::string FormatDuration(double seconds);  // "1:02:03" or "2:03"

}  // namespace deguv
