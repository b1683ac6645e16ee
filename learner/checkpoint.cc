#include "learner/checkpoint.h"

#include <nlohmann/json.hpp>

#include "common/status.h"

namespace deguv {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, run, epoch, frames, transitions, updates, lost_frames,
                                   lost_transitions, seconds)

namespace {

constexpr int64_t kLargestCheckpoint = int64_t{32} << 30;

Path PreviousPath(const Path& run_dir) {
  return CheckpointPath(run_dir).replace_filename("previous.safetensors");
}

absl::StatusOr<Checkpoint> Parse(std::string_view bytes) {
  ASSIGN_OR_RETURN(TensorFile file, ParseTensorFile(bytes));
  Checkpoint checkpoint{.tensors = std::move(file.tensors)};
  try {
    checkpoint.progress = nlohmann::json::parse(file.metadata["progress"]);
  } catch (const nlohmann::json::exception&) {
    return Damaged("it has no record of a run's progress");
  }
  ASSIGN_OR_RETURN(checkpoint.config, ParseConfig(file.metadata["config"]));
  return checkpoint;
}

}  // namespace

Path CheckpointPath(const Path& run_dir) { return run_dir / "checkpoints" / "latest.safetensors"; }

absl::Status SaveCheckpoint(const Path& run_dir, const Checkpoint& checkpoint) {
  const Path latest = CheckpointPath(run_dir);
  RETURN_IF_ERROR(MakeFolder(latest.parent_path()));
  // The spare is a second name for the old file, so `latest` is never missing. A file system
  // without hard links keeps no spare.
  std::error_code ignored;
  std::filesystem::remove(PreviousPath(run_dir), ignored);
  std::filesystem::create_hard_link(latest, PreviousPath(run_dir), ignored);
  return WriteFileAtomically(
      latest, Serialise({.tensors = checkpoint.tensors,
                         .metadata = {{"config", ToYaml(checkpoint.config)},
                                      {"progress", nlohmann::json(checkpoint.progress).dump()}}}));
}

absl::StatusOr<Checkpoint> LoadCheckpoint(const Path& run_dir) {
  const Path path = CheckpointPath(run_dir);
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kLargestCheckpoint));
  auto checkpoint = Parse(bytes);
  if (!absl::IsDataLoss(checkpoint.status())) return Within(path.string(), std::move(checkpoint));
  const bool spare = std::filesystem::exists(PreviousPath(run_dir));
  return Damaged("the checkpoint ", path.string(), " is damaged: ", checkpoint.status().message(),
                 spare ? ". To go back one, copy previous.safetensors over it" : "");
}

}  // namespace deguv
