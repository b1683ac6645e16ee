#include "learner/checkpoint.h"

#include <nlohmann/json.hpp>

#include "common/console.h"
#include "common/status.h"

namespace deguv {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, run, epoch, frames, transitions, updates, lost_frames,
                                   lost_transitions, seconds, episodes)

namespace {

Path Beside(const Path& run_dir, const std::string& name) {
  return run_dir / "checkpoints" / (name + ".safetensors");
}

// Makes `name` a second name of the file. A file system without hard links goes without.
void Link(const Path& file, const Path& name) {
  std::error_code ignored;
  std::filesystem::remove(name, ignored);
  std::filesystem::create_hard_link(file, name, ignored);
}

}  // namespace

Path CheckpointPath(const Path& run_dir) { return Beside(run_dir, "latest"); }

absl::Status SaveCheckpoint(const Path& run_dir, const Checkpoint& checkpoint) {
  const Path latest = CheckpointPath(run_dir);
  const Path next = Beside(run_dir, "next");
  RETURN_IF_ERROR(MakeFolder(latest.parent_path()));
  RemoveDrafts(latest.parent_path());
  // The spare stays until the new file is safe, and `latest` is never missing.
  RETURN_IF_ERROR(WriteFileAtomically(next, SerialiseCheckpoint(checkpoint)));
  std::error_code absent;
  if (!std::filesystem::equivalent(latest, Beside(run_dir, "damaged"), absent))
    Link(latest, Beside(run_dir, "previous"));
  return Rename(next, latest);
}

std::string SerialiseCheckpoint(const Checkpoint& checkpoint) {
  return Serialise({.tensors = checkpoint.tensors,
                    .metadata = {{"config", ToYaml(checkpoint.config)},
                                 {"progress", nlohmann::json(checkpoint.progress).dump()}}});
}

absl::StatusOr<Checkpoint> ParseCheckpoint(std::string_view bytes) {
  ASSIGN_OR_RETURN(TensorFile file, ParseTensorFile(bytes));
  Checkpoint checkpoint{.tensors = std::move(file.tensors)};
  try {
    auto progress = nlohmann::json::parse(file.metadata["progress"]);
    progress.emplace("episodes", 0);  // Optional in format 1.
    checkpoint.progress = progress;
  } catch (const nlohmann::json::exception&) {
    return Damaged("it has no record of a run's progress");
  }
  ASSIGN_OR_RETURN(checkpoint.config, ParseConfig(file.metadata["config"]));
  return checkpoint;
}

absl::StatusOr<Checkpoint> ReadCheckpoint(const Path& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kLargestCheckpoint));
  auto checkpoint = ParseCheckpoint(bytes);
  if (!absl::IsDataLoss(checkpoint.status())) return Within(path.string(), std::move(checkpoint));
  return Damaged("the checkpoint ", path.string(), " is damaged: ", checkpoint.status().message());
}

absl::StatusOr<Checkpoint> LoadCheckpoint(const Path& run_dir) {
  auto latest = ReadCheckpoint(CheckpointPath(run_dir));
  if (!absl::IsDataLoss(latest.status()) || !exists(Beside(run_dir, "previous"))) return latest;
  return Damaged(latest.status().message(), ". To go back one, copy previous.safetensors over it");
}

absl::StatusOr<Checkpoint> RecoverCheckpoint(const Path& run_dir) {
  auto latest = ReadCheckpoint(CheckpointPath(run_dir));
  if (!absl::IsDataLoss(latest.status())) return latest;
  auto previous = ReadCheckpoint(Beside(run_dir, "previous"));
  if (!previous.ok()) return latest;
  Log(latest.status().message(), "; going back to the one before");
  Link(CheckpointPath(run_dir), Beside(run_dir, "damaged"));
  ++previous->progress.epoch;  // The damaged one may have begun the next.
  return previous;
}

}  // namespace deguv
