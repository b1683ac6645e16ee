// From a camera's pictures to an arm's commands, and when to stop it.
#pragma once

#include "ros/pairing.h"
#include "serving/pilot.h"

namespace deguv::ros {

struct Limits {
  double speed = 0.25;   // Of the hand, in metres per second.
  double turning = 1.0;  // In radians per second.
  double silence = 0;  // Seconds without a usable picture before a stop; 0 for 1.5 control periods.
  double age = 0.25;   // Seconds from a picture's stamp to its arrival; 0 for any.
};

// The present, by a clock that never jumps and by the one that stamps use.
struct Now {
  nanoseconds steady, wall;
};

// Whether its actions are those of one hand and at most one gripper, and pictures are all it reads.
absl::Status CheckDrivable(const Card& card);

// Motion starts disabled. Not thread-safe.
class Driver {
 public:
  Driver(const ExportedPolicy& policy, const Framing& framing, const Limits& limits, Graph& graph);
  Driver(const Driver&) = delete;
  ~Driver();

  // Returns how long the next call may wait, if nothing arrives.
  nanoseconds Step(const Inbox& inbox, const Now& now);

 private:
  void Enable(bool on, const Now& now, std::string_view why);
  absl::Status See(const Pair& pair, const Now& now);
  absl::Status Decide(const Pair& pair, const Now& now);
  [[nodiscard]] Twist TwistOf(std::span<const float> action) const;
  void Stop();

  const Card& card_;
  const Framing framing_;
  const Limits limits_;
  const nanoseconds control_period_, decision_period_, silence_;
  Graph& graph_;
  Pairing pairing_;
  Pilot pilot_;
  Frame frame_;

  bool enabled_ = false;
  bool blind_ = true;
  std::string problem_;  // With the last pair, if there was one.
  Twist twist_;
  // By the steady clock.
  nanoseconds seen_{}, enabled_at_{}, decision_due_{}, twist_due_{}, complaint_due_{};
};

}  // namespace deguv::ros
