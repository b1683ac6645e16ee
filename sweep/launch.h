// Carrying out a sweep's runs, on this machine or under Slurm.
#pragma once

#include <span>
#include <stop_token>

#include "sweep/grid.h"

namespace deguv {

struct LaunchOptions {
  Path out;      // The folder of the run directories.
  int jobs = 1;  // Runs at a time. Each gets its share of the cores, and the next of the GPUs.
  int gpus = 0;
  bool keep_replay = false;
};

// Returns how each run ended. One that fails does not stop the others.
std::vector<absl::Status> RunHere(std::span<const PlannedRun> runs, const LaunchOptions& options,
                                  const std::stop_token& stop);

// Submits an array with an element for each run, which calls `sweep` and then "--only NAME".
// Returns the job's id.
absl::StatusOr<std::string> SubmitArray(std::span<const PlannedRun> runs, const Path& out,
                                        const std::vector<std::string>& sweep,
                                        const std::vector<std::string>& sbatch_options,
                                        const std::stop_token& stop);

}  // namespace deguv
