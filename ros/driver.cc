#include "ros/driver.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/console.h"
#include "common/metrics.h"
#include "common/status.h"

namespace deguv::ros {
namespace {

using namespace std::chrono_literals;

constexpr double kSilentPeriods = 1.5;
// After longer without pictures, the arm does not start again by itself.
constexpr nanoseconds kLongestBlindness = 1s;
// A picture that comes so much before a decision is due serves for it: half a frame at 30 Hz.
constexpr nanoseconds kEarly = 16ms;
constexpr nanoseconds kComplaintPeriod = 5s;

nanoseconds Seconds(double seconds) { return nanoseconds(std::llround(seconds * 1e9)); }
double ToSeconds(nanoseconds time) { return static_cast<double>(time.count()) / 1e9; }

// Keeps the direction.
std::array<double, 3> Limited(std::span<const float> action, double speed, double limit) {
  const double length = std::abs(speed) * std::hypot(action[0], action[1], action[2]);
  const double scale = length > limit ? speed * limit / length : speed;
  return {scale * action[0], scale * action[1], scale * action[2]};
}

std::vector<uint8_t> Masked(const Frame& frame, std::span<const float> mask) {
  std::vector<uint8_t> rgb(frame.colour.size());
  for (size_t i = 0; i < rgb.size(); ++i)
    rgb[i] = std::lround(frame.colour[i % 3 * mask.size() + i / 3] *
                         std::clamp(mask[i / 3], 0.0F, 1.0F));
  return rgb;
}

prometheus::Gauge& Enabled() { return Gauge("ros_enabled", "1 while motion is enabled"); }

}  // namespace

absl::Status CheckDrivable(const Card& card) {
  const std::string parts =
      absl::StrJoin(card.rig.actions, ", ", [](std::string* out, const ActionPart& part) {
        absl::StrAppend(out, part.size, " ", part.kind);
      });
  const bool one_hand = parts == "3 shift" || parts == "3 shift, 1 gripper" ||
                        parts == "3 shift, 3 turn" || parts == "3 shift, 3 turn, 1 gripper";
  if (!one_hand || card.rig.control_rate == 0)
    return Invalid("ros moves one hand, and this policy's actions are ", parts,
                   "; use `deguv serve`");
  if (card.proprioception > 0)
    return Invalid(
        "ros reads only a camera, and this policy needs proprioception; use `deguv serve`");
  return absl::OkStatus();
}

Driver::Driver(const ExportedPolicy& policy, const Framing& framing, const Limits& limits,
               Graph& graph)
    : card_(policy.card),
      framing_(framing),
      limits_(limits),
      control_period_(Seconds(1 / card_.rig.control_rate)),
      decision_period_(card_.action_repeat * control_period_),
      silence_(
          Seconds(limits.silence > 0 ? limits.silence : kSilentPeriods / card_.rig.control_rate)),
      graph_(graph),
      pairing_(card_.reads_depth),
      pilot_(policy),
      frame_(card_.image_size) {
  Enabled().Set(0);
}

Driver::~Driver() {
  try {
    if (enabled_) Stop();
  } catch (const std::exception& error) {
    Log("the last stop was not sent: ", error.what());
  }
}

nanoseconds Driver::Step(const Inbox& inbox, const Now& now) {
  for (const bool on : inbox.enable) Enable(on, now, "by request");
  if (const std::optional<Pair> pair = pairing_.Add(inbox)) problem_ = See(*pair, now).message();

  if (!blind_ && (now.steady >= seen_ + silence_ || !problem_.empty())) {
    blind_ = true;
    complaint_due_ = now.steady;
    if (enabled_) {
      Stop();
      Counter("ros_stops_total", "Stops for want of pictures; a slow network or camera causes many")
          .Increment();
    }
  }
  if (blind_ && now.steady >= complaint_due_) {
    Log(enabled_ ? "stopped: " : "waiting: ", problem_.empty() ? pairing_.Lack() : problem_);
    complaint_due_ = now.steady + kComplaintPeriod;
  }
  if (blind_ && now.steady >= std::max(seen_, enabled_at_) + std::max(kLongestBlindness, silence_))
    Enable(false, now, "for want of pictures");

  if (now.steady >= twist_due_) {
    if (enabled_) graph_.SendTwist(twist_);
    twist_due_ = now.steady + control_period_;
  }
  return (blind_ ? twist_due_ : std::min(twist_due_, seen_ + silence_)) - now.steady;
}

void Driver::Enable(bool on, const Now& now, std::string_view why) {
  if (std::exchange(enabled_, on) == on) return;
  Log("motion is ", on ? "enabled " : "disabled ", why);
  Enabled().Set(on ? 1 : 0);
  Stop();
  pilot_.Restart();
  enabled_at_ = decision_due_ = now.steady;
}

absl::Status Driver::See(const Pair& pair, const Now& now) {
  const double age = ToSeconds(now.wall - pair.colour.stamp);
  if (limits_.age > 0 && std::abs(age) > limits_.age) {
    return Invalid(absl::StrFormat(
        "pictures arrive %.3f s after their stamps, over --max-age; are the clocks in step?", age));
  }
  if (blind_ || now.steady >= decision_due_ - kEarly) RETURN_IF_ERROR(Decide(pair, now));
  if (std::exchange(blind_, false)) {
    Log("seeing ", pair.colour.plane.width, " x ", pair.colour.plane.height, " pictures, ",
        pair.info ? "with" : "without", " intrinsics");
  }
  seen_ = now.steady;
  return absl::OkStatus();
}

absl::Status Driver::Decide(const Pair& pair, const Now& now) {
  ASSIGN_OR_RETURN(const Shot shot, pair.ToShot());
  RETURN_IF_ERROR(Fit(shot, framing_, frame_));
  if (!enabled_) pilot_.Restart();  // Only the mask is wanted.
  RETURN_IF_ERROR(pilot_.Act(frame_));
  // The mean rate is kept, whatever the camera's, but a pause is not made up for.
  const bool on_time = !blind_ && now.steady < decision_due_ + decision_period_;
  decision_due_ = (on_time ? decision_due_ : now.steady) + decision_period_;
  if (enabled_) {
    twist_ = TwistOf(pilot_.action());
    graph_.SendTwist(twist_);
    twist_due_ = now.steady + control_period_;
    graph_.SendDeltaPose(twist_, ToSeconds(decision_period_));
    for (const float sum : pilot_.grippers()) graph_.SendGripper((1 + sum) / 2);
    Counter("ros_decisions_total", "Decisions sent to the arm").Increment();
  }
  graph_.SendMasked(Masked(frame_, pilot_.mask()), frame_.size, pair.colour.stamp);
  return absl::OkStatus();
}

Twist Driver::TwistOf(std::span<const float> action) const {
  Twist twist;
  for (const ActionPart& part : card_.rig.actions) {
    if (part.kind == "shift") twist.linear = Limited(action, part.speed, limits_.speed);
    if (part.kind == "turn") twist.angular = Limited(action, part.speed, limits_.turning);
    action = action.subspan(part.size);
  }
  return twist;
}

// The gripper stays as it is, so that nothing is dropped.
void Driver::Stop() {
  twist_ = {};
  graph_.SendTwist(twist_);
  graph_.SendDeltaPose(twist_, 0);
}

}  // namespace deguv::ros
