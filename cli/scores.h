// Scoring a saved policy, and laying the scores out.
#pragma once

#include "cli/command.h"
#include "common/frame.h"
#include "learner/checkpoint.h"

namespace deguv {

struct ScoreOptions {
  std::vector<std::string> modes;  // Empty for all of the task's.
  int episodes;
  std::string appearances;
  int64_t seed;   // Of the episodes.
  Path pictures;  // A folder for pictures of the masks; empty for none.
};

// Scores the checkpoint's evaluation weights on every core. The JSON is that of summary.json.
absl::StatusOr<Output> Score(const Checkpoint& checkpoint, const ScoreOptions& options,
                             const std::stop_token& stop);

// The fields of summary.json that need no evaluation.
Json DescribeRun(const Config& config, const Layout& layout, const Progress& progress);

}  // namespace deguv
