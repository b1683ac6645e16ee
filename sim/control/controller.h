// From actions to MuJoCo's controls.
#pragma once

#include <span>
#include <vector>

#include "common/rig.h"
#include "sim/model.h"

namespace deguv {

// An environment's controllers take consecutive parts of its action.
class Controller {
 public:
  virtual ~Controller() = default;

  [[nodiscard]] virtual int action_size() const = 0;
  [[nodiscard]] virtual std::vector<ActionPart> Parts() const = 0;
  // The site that its shifts and turns move, or -1.
  [[nodiscard]] virtual int hand() const { return -1; }
  // At the start of an episode. Until the first command, it holds still.
  virtual void Start(const mjData& /*data*/) {}
  // At each control step, with numbers from -1 to 1.
  virtual void Command(const mjData& data, std::span<const float> action) = 0;
  // At each physics step, after its position and velocity stages.
  virtual void Control(mjData& data) = 0;
  // See Environment::SummedCommands.
  [[nodiscard]] virtual std::vector<float> SummedCommands() const { return {}; }
};

}  // namespace deguv
