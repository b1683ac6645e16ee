// How much of its return a policy keeps when the scene's look changes.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace deguv {

// The mean, over the other modes, of their return divided by that of `train`. Absent without both,
// or if that is not positive.
inline std::optional<double> Retention(const std::map<std::string, double>& returns) {
  double train = 0;
  double others = 0;
  for (const auto& [mode, value] : returns) (mode == "train" ? train : others) += value;
  if (train <= 0 || returns.size() < 2) return std::nullopt;
  return others / train / (returns.size() - 1);
}

}  // namespace deguv
