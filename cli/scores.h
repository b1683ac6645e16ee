// Scoring a saved policy, and laying the scores out.
#pragma once

#include "cli/command.h"
#include "learner/checkpoint.h"
#include "serving/pilot.h"
#include "sim/experiment.h"

namespace deguv {

struct ScoreOptions {
  Path run_dir;
  std::vector<std::string> modes;  // As typed; see Experiment::ChooseModes.
  int episodes;
  Path pictures;                             // A folder for pictures of the masks; empty for none.
  const ExportedPolicy* exported = nullptr;  // Plays in place of the checkpoint's weights.
};

// Scores the checkpoint's evaluation weights, or the snapshots of scored_share, on every core, with
// the experiment's appearances and seed. The JSON is that of summary.json.
absl::StatusOr<Output> Score(const Checkpoint& checkpoint, const Experiment& experiment,
                             const ScoreOptions& options, const std::stop_token& stop);

// The fields of summary.json that need no evaluation.
Json DescribeRun(const Config& config, const TaskInfo& task, const Progress& progress);

}  // namespace deguv
