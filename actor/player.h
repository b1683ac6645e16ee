// What makes the decisions when a policy is scored.
#pragma once

#include <functional>

#include "actor/game.h"
#include "serving/pilot.h"

namespace deguv {

// Makes a game's next decision, and returns the mask of the picture that it saw, [H, W].
using Decider = std::function<absl::StatusOr<Tensor>(Game&)>;
// Gives the decider of one episode, from that episode's seed. Thread-safe.
using Player = std::function<Decider(uint64_t seed)>;

// Their arguments must outlive them. Actions carry noise only if sampled_evaluation says so, and an
// exported policy's never do.
Player PlayerOf(const Policy& policy, const Config& config);
Player PlayerOf(const ExportedPolicy& policy);

}  // namespace deguv
