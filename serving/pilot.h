// Acting by an exported policy.
#pragma once

#include "common/sight.h"
#include "serving/policy_file.h"
#include "serving/session.h"

namespace deguv {

// Shared by any number of pilots, on any threads.
struct ExportedPolicy {
  static absl::StatusOr<ExportedPolicy> Load(const PolicyFile& file);
  static absl::StatusOr<ExportedPolicy> Read(const Path& path);

  Card card;
  std::unique_ptr<Session> whole;
  // With a frame stack: the same graph, given the earlier pictures' masks.
  std::unique_ptr<Session> onward;
};

// One robot's episode: its frame stack and its past commands. Not thread-safe.
class Pilot {
 public:
  explicit Pilot(const ExportedPolicy& policy);

  // The next decision is an episode's first.
  void Restart() { decisions_ = 0; }
  // Makes a decision. Input that is refused changes nothing.
  absl::Status Act(const Frame& frame, std::span<const float> proprioception = {});

  [[nodiscard]] uint64_t decisions() const { return decisions_; }
  // These are of the last decision.
  [[nodiscard]] const Sight& sight() const { return sight_; }
  [[nodiscard]] std::span<const float> action() const { return action_; }
  // The newest picture's.
  [[nodiscard]] std::span<const float> mask() const { return std::span(masks_).last(pixels_); }
  // Each gripper's summed command, once the action has run its course.
  [[nodiscard]] std::span<const float> grippers() const { return grippers_; }

 private:
  const ExportedPolicy& policy_;
  const size_t pixels_;
  uint64_t decisions_ = 0;
  Sight sight_;
  std::vector<float> action_, grippers_, masks_, earlier_masks_;
};

}  // namespace deguv
