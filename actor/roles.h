// The two roles that step environments. Each takes its configuration from the learner, uses the
// calling thread, and returns Cancelled when the run finishes or a stop is requested.
#pragma once

#include <stop_token>
#include <string>

#include "common/network.h"
#include "common/random.h"

namespace deguv {

struct WorkerOptions {
  std::string learner;
  Network network;
  bool direct = false;       // Reach the shards as the learner does, not as it advertises them.
  uint64_t id = UniqueId();  // Of this incarnation.
  uint64_t index = 0;        // Tells apart what the environments of different actors draw once.
  int threads = 1;           // An evaluator's.
};

// Plays the episodes that the learner leases, and sends them to the shards. Returns Aborted if the
// learner restarts with other shards or settings; a new incarnation may then join.
absl::Status RunActor(const WorkerOptions& options, const std::stop_token& stop);

// Scores the learner's snapshots, on the validation appearances.
absl::Status RunEvaluator(const WorkerOptions& options, const std::stop_token& stop);

}  // namespace deguv
