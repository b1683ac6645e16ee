// Scoring a policy. Episodes last the task's full length, and actions carry no noise.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "actor/game.h"
#include "policy/policy.h"
#include "proto/learner.pb.h"

namespace deguv {

// A policy, with what it takes to set it an episode.
struct Candidate {
  const Config& config;
  const TaskInfo& task;
  const Policy& policy;
  Appearances appearances;
  int64_t seed;
};

// Plays the mode's episode number `index`, calling `watch` before each decision. Each mode's
// episode of one number starts from the same physical state, and no training episode does.
absl::StatusOr<Game> PlayEpisode(const Candidate& candidate, const std::string& mode, int index,
                                 int frame_limit, absl::FunctionRef<void(const Game&)> watch,
                                 const std::stop_token& stop);

// The scores do not depend on the number of threads.
absl::StatusOr<proto::Evaluation> Evaluate(const Candidate& candidate,
                                           const std::vector<std::string>& modes, int episodes,
                                           int threads, const std::stop_token& stop);

// The mean, over the other modes, of their return divided by that of `train`. Absent without both,
// or if that is not positive.
std::optional<double> Retention(const proto::Evaluation& evaluation);

}  // namespace deguv
