#include "sim/control/actuators.h"

#include <algorithm>
#include <cmath>

namespace deguv {

void DirectControl::Control(mjData& data) {
  for (size_t i = 0; i < action_.size(); ++i) {
    const ptrdiff_t id = actuators_[i];
    const mjtNum* range = model_.actuator_ctrlrange + 2 * id;
    data.ctrl[id] = model_.actuator_ctrllimited[id]
                        ? (range[0] + range[1] + (range[1] - range[0]) * action_[i]) / 2
                        : action_[i];
  }
}

void Gripper::Control(mjData& data) {
  command_ = std::clamp(command_ + rate_ * direction_, -1.0, 1.0);
  for (const Finger& finger : fingers_)
    data.ctrl[finger.actuator] = std::lerp(finger.open, finger.closed, (1 + command_) / 2);
}

}  // namespace deguv
