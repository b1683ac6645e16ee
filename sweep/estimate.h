// What runs will cost on this machine, from short benchmarks.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <stop_token>

#include "sweep/grid.h"

namespace deguv {

struct Cost {
  double seconds = 0;
  double kept_bytes = 0, replay_bytes = 0;
};

// Measures each kind of update once, and each task's actor once.
class Estimator {
 public:
  // A run has so many cores.
  explicit Estimator(int cores) : cores_(cores) {}

  // Of what is left, given the run directory.
  absl::StatusOr<Cost> Estimate(const PlannedRun& run, const Path& folder,
                                const std::stop_token& stop);

 private:
  absl::StatusOr<nlohmann::json> Measure(const std::string& part, const std::string& kind,
                                         const PlannedRun& run, const std::stop_token& stop);

  int cores_;
  std::map<std::pair<std::string, std::string>, nlohmann::json> results_;  // By part and kind.
};

}  // namespace deguv
