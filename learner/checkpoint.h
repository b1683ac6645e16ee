// A run's state on disk: checkpoints/latest.safetensors, and the one before it.
#pragma once

#include "common/config.h"
#include "common/files.h"
#include "policy/tensor_file.h"

namespace deguv {

// What a run remembers besides its tensors.
struct Progress {
  uint64_t run = 0;
  int64_t epoch = 0;  // How many times a learner has started on it.
  int64_t frames = 0, transitions = 0, updates = 0;
  int64_t lost_frames = 0, lost_transitions = 0;  // Of those, what the shards no longer count.
  double seconds = 0;                             // Spent training.
  int64_t episodes = 0;                           // Taken in, under lockstep.
};

struct Checkpoint {
  Config config;
  Progress progress;
  NamedTensors tensors;
};

inline constexpr int64_t kLargestCheckpoint = int64_t{32} << 30;

Path CheckpointPath(const Path& run_dir);

absl::Status SaveCheckpoint(const Path& run_dir, const Checkpoint& checkpoint);

std::string SerialiseCheckpoint(const Checkpoint& checkpoint);
absl::StatusOr<Checkpoint> ParseCheckpoint(std::string_view bytes);
absl::StatusOr<Checkpoint> ReadCheckpoint(const Path& path);

// NotFound if the run has none.
absl::StatusOr<Checkpoint> LoadCheckpoint(const Path& run_dir);

// Gives the one before if the latest is damaged, and says so. The next save then keeps that one as
// the spare, and the damaged file as damaged.safetensors.
absl::StatusOr<Checkpoint> RecoverCheckpoint(const Path& run_dir);

}  // namespace deguv
