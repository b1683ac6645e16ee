// Adam over groups of parameters.
#pragma once

#include <string>
#include <vector>

#include "ops/adam.h"
#include "policy/parameters.h"

namespace deguv {

class Optimiser {
 public:
  // The parameters must be sealed.
  Optimiser(std::string name, Parameters parameters, const AdamOptions& options);

  // Takes one step of each optimiser down the loss. Only their own parameters' gradients are
  // computed, and none is left on any tensor, so no loss can leak into another's step.
  static void Minimise(const FaultWatch& watch, const std::vector<Optimiser*>& optimisers);

  [[nodiscard]] const Tensor& steps() const { return state_.steps; }
  // Views of the moments and the step count.
  [[nodiscard]] NamedTensors State() const;
  // Views of the last step's gradient, before clipping.
  [[nodiscard]] NamedTensors Gradients() const { return parameters_.Name(gradient_, name_ + "/"); }

 private:
  std::string name_;
  Parameters parameters_;
  AdamOptions options_;
  AdamState state_;
  Tensor gradient_;
};

}  // namespace deguv
