// The two roles that step environments. Each takes its configuration from the learner, uses the
// calling thread, and returns Cancelled when the run finishes or a stop is requested.
#pragma once

#include <stop_token>
#include <string>

#include "absl/status/status.h"

namespace deguv {

struct WorkerOptions {
  std::string learner;
  bool insecure = false;
  uint64_t index = 0;  // Tells apart what the environments of different actors draw once.
};

// Plays the episodes that the learner leases, and sends them to the shards.
absl::Status RunActor(const WorkerOptions& options, const std::stop_token& stop);

// Scores the learner's snapshots in every mode, on the validation appearances.
absl::Status RunEvaluator(const WorkerOptions& options, const std::stop_token& stop);

}  // namespace deguv
