// How much of its return a policy keeps when the scene's look changes.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace deguv {

// The mean, over the other modes, of their return divided by that of `train`. Absent without both,
// if that is not positive, or if the policy seldom succeeds there: one that has not learned does as
// badly in every mode, and so seems to keep it all.
inline std::optional<double> Retention(const std::map<std::string, double>& returns,
                                       std::optional<double> train_success) {
  constexpr double kLeastSuccess = 0.1;
  double train = 0;
  double others = 0;
  for (const auto& [mode, value] : returns) (mode == "train" ? train : others) += value;
  if (train <= 0 || returns.size() < 2 || train_success.value_or(1) < kLeastSuccess)
    return std::nullopt;
  return others / train / (returns.size() - 1);
}

}  // namespace deguv
