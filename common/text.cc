#include "common/text.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/status.h"

namespace deguv {
namespace {

constexpr size_t kLongestName = 100;
constexpr size_t kMostChoicesListed = 12;

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

absl::StatusOr<std::string> Choose(std::string_view kind, std::string_view name,
                                   std::span<const std::string> choices) {
  name = absl::StripAsciiWhitespace(name);
  for (const std::string& choice : choices) {
    if (absl::EqualsIgnoreCase(name, choice)) return choice;
  }
  name = name.substr(0, kLongestName);
  const std::string typed = absl::AsciiStrToLower(name);
  // A choice that holds the whole word ("lift" in "robosuite/Lift") beats a misspelt one.
  const auto nearest = std::ranges::min_element(choices, {}, [&](const std::string& choice) {
    const std::string lower = absl::AsciiStrToLower(choice);
    return std::pair(!absl::StrContains(lower, typed), EditDistance(typed, lower));
  });
  const std::string all = choices.size() > 1 && choices.size() <= kMostChoicesListed
                              ? absl::StrCat(" The choices are ", absl::StrJoin(choices, ", "), ".")
                              : "";
  return Invalid("unknown ", kind, " '", name, "'; did you mean '", *nearest, "'?", all);
}

absl::StatusOr<double> ParseNumber(std::string_view text) {
  double value = 0;
  if (!absl::SimpleAtod(absl::StrReplaceAll(text, {{"_", ""}}), &value) || !std::isfinite(value)) {
    return Invalid("'", text.substr(0, kLongestName), "' is not a number such as 0.5 or 1e6");
  }
  return value;
}

std::string FormatBytes(double bytes) {
  constexpr double kMebibyte = 1 << 20;
  constexpr double kGibibyte = 1 << 30;
  return bytes < kGibibyte ? absl::StrFormat("%.1f MiB", bytes / kMebibyte)
                           : absl::StrFormat("%.1f GiB", bytes / kGibibyte);
}

std::string FormatDuration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return absl::StrFormat("%d:%02d", whole / 60, whole % 60);
  return absl::StrFormat("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace deguv
