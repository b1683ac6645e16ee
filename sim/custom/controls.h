// A task file's `controller` and `gripper`.
#pragma once

#include <functional>

#include "common/config.h"
#include "sim/control/controller.h"
#include "sim/custom/names.h"

namespace deguv::custom {

struct Controls {
  using Maker = std::function<std::unique_ptr<Controller>(mjModel&, const Config&)>;

  [[nodiscard]] int ActionSize(const Config& config) const;

  std::vector<Maker> makers;  // Each is given an environment's own copy of the model.
  int hands = 0;              // Under operational-space control.
  int grippers = 0;
  int other_actions = 0;
};

// Either field may be a list, for a robot with several arms. The grippers' actions come last.
Controls ReadControls(const mjModel& model, const Field& controllers, const Field& grippers);

}  // namespace deguv::custom
