// Scoring a policy. Episodes last the task's full length.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "actor/mask_tally.h"
#include "actor/player.h"
#include "proto/learner.pb.h"

namespace deguv {

// A policy, with what it takes to set it an episode.
struct Candidate {
  const Config& config;
  const TaskInfo& task;
  Player player;
  Appearances appearances;
  int64_t seed;
};

// What the policy saw at one decision.
struct Moment {
  const Frame& frame;
  Tensor mask;  // [H, W].
  std::span<const Subject> subjects;
};

// Plays the mode's episode number `index`, showing `watch` each decision. Each mode's episode of
// one number starts from the same physical state, and no training episode does.
absl::StatusOr<Game> PlayEpisode(const Candidate& candidate, const std::string& mode, int index,
                                 int frame_limit, absl::FunctionRef<void(const Moment&)> watch,
                                 const std::stop_token& stop);

// The episodes played so far in some modes, by one policy or several.
class Scorecard {
 public:
  explicit Scorecard(std::vector<std::string> modes)
      : modes_(std::move(modes)), results_(modes_.size()) {}

  // Plays each mode's next episodes. The scores do not depend on the number of threads.
  absl::Status Play(const Candidate& candidate, int episodes, int threads,
                    const std::stop_token& stop);
  [[nodiscard]] proto::Evaluation Summary() const;

 private:
  struct Result {
    double total = 0;
    std::optional<bool> success;
    std::optional<MaskTally> mask;
    std::string thumbnail;
  };

  absl::Status PlayOne(const Candidate& candidate, size_t mode, int index,
                       const std::stop_token& stop);

  std::vector<std::string> modes_;
  std::vector<std::vector<Result>> results_;  // By mode and episode.
};

// How a snapshot is scored during training: on the validation appearances, in these modes.
std::vector<std::string> ValidationModes(const Config& config, const TaskInfo& task);
absl::StatusOr<proto::Evaluation> Validate(const Config& config, const TaskInfo& task,
                                           const Policy& policy, int threads,
                                           const std::stop_token& stop);

}  // namespace deguv
