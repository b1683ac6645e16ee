#include "sim/survey.h"

#include <Eigen/Geometry>

#include "common/status.h"
#include "media/shot.h"
#include "sim/decision.h"

namespace deguv {
namespace {

constexpr float kTrialAction = 0.5;
constexpr int kSettlingSteps = 3, kTimedSteps = 2;

// A controller's goal moves on with the hand, which therefore settles at a speed that covers only
// part of the step in each period. This is its mean over the three axes, in both directions.
absl::StatusOr<double> MeasureSpeed(Environment& environment, const Rig& rig, int first_action,
                                    int hand, bool turning) {
  double covered = 0;
  for (int trial = 0; trial < 6; ++trial) {
    const int axis = trial / 2;
    std::vector<float> action(rig.action_size());
    const float value = action[first_action + axis] = trial % 2 == 0 ? kTrialAction : -kTrialAction;
    RETURN_IF_ERROR(environment.Reset(/*seed=*/0, /*scene=*/0));
    Hold(environment, action, kSettlingSteps);
    const HandPose from = environment.Hands().at(hand);
    Hold(environment, action, kTimedSteps);
    const HandPose to = environment.Hands().at(hand);
    using Rotation = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
    const Eigen::AngleAxisd turn(Rotation(to.rotation.data()) *
                                 Rotation(from.rotation.data()).transpose());
    covered +=
        (turning ? turn.angle() * turn.axis()[axis] : to.position[axis] - from.position[axis]) /
        value;
  }
  return covered / 6 * rig.control_rate / kTimedSteps;
}

}  // namespace

absl::StatusOr<Rig> Survey(const TaskInfo& task, Config config) {
  if (task.rig) return *task.rig;
  config.real_time = false;
  ASSIGN_OR_RETURN(const auto environment, task.make(config, {.mode = task.modes.front()}));
  RETURN_IF_ERROR(environment->Reset(/*seed=*/0, /*scene=*/0));
  Rig rig = environment->Describe();
  if (rig.actions.empty()) rig.actions = {{.size = task.action_size(config)}};
  Frame frame(config.image_size);
  environment->Render(frame);
  rig.camera.typical_depth = MedianDepth(frame.depth);

  int first = 0;
  int hand = -1;
  for (ActionPart& part : rig.actions) {
    if (part.kind == "shift") ++hand;
    if (part.kind == "shift" || part.kind == "turn") {
      ASSIGN_OR_RETURN(part.speed,
                       MeasureSpeed(*environment, rig, first, hand, part.kind == "turn"));
    }
    first += part.size;
  }
  return rig;
}

}  // namespace deguv
