#include "cli/saved_run.h"

#include "common/status.h"
#include "sim/custom/files.h"

namespace deguv {

absl::StatusOr<SavedRun> SavedRun::Open(const Path& run_dir) {
  if (std::error_code unknown; !std::filesystem::exists(CheckpointPath(run_dir), unknown)) {
    return Invalid(run_dir.string(),
                   " is not a run directory: it has no checkpoints/latest.safetensors");
  }
  SavedRun run;
  ASSIGN_OR_RETURN(run.checkpoint, LoadCheckpoint(run_dir));
  const std::string& task = run.checkpoint.config.task;
  ASSIGN_OR_RETURN(const std::string pack, ReadTaskPack(run_dir));
  if ((IsTaskFile(task) || IsRemoteTask(task)) && pack.empty())
    return Refused(TaskPackPath(run_dir).string(),
                   " is missing; it holds the task that the run was trained on");
  ASSIGN_OR_RETURN(run.task, FindTask(task, pack));
  return run;
}

}  // namespace deguv
