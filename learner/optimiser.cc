#include "learner/optimiser.h"

namespace deguv {

Optimiser::Optimiser(std::string name, Parameters parameters, const AdamOptions& options)
    : name_(std::move(name)),
      parameters_(std::move(parameters)),
      options_(options),
      state_(parameters_.flat()),
      gradient_(at::zeros_like(parameters_.flat())) {}

void Optimiser::Minimise(const FaultWatch& watch, const std::vector<Optimiser*>& optimisers) {
  std::vector<Tensor> weights;
  for (const Optimiser* optimiser : optimisers) {
    std::ranges::copy(optimiser->parameters_.tensors(), std::back_inserter(weights));
  }
  std::vector<Tensor> gradients =
      torch::autograd::grad({watch.loss}, weights, {}, /*retain_graph=*/false,
                            /*create_graph=*/false, /*allow_unused=*/true);
  for (size_t i = 0; i < weights.size(); ++i)
    gradients[i] = (gradients[i].defined() ? gradients[i] : at::zeros_like(weights[i])).flatten();

  at::TensorList rest = gradients;
  for (Optimiser* optimiser : optimisers) {
    const size_t count = optimiser->parameters_.tensors().size();
    if (count == 0) continue;
    at::cat_out(optimiser->gradient_, rest.slice(0, count));
    rest = rest.slice(count);
    AdamStep(optimiser->parameters_.flat(), optimiser->gradient_, optimiser->options_,
             optimiser->state_, watch);
  }
}

NamedTensors Optimiser::State() const {
  if (parameters_.tensors().empty()) return {};
  const std::string prefix = "adam/" + name_;
  NamedTensors state = {{prefix + "/steps", state_.steps}};
  state.merge(parameters_.Name(state_.mean, prefix + "/mean/"));
  state.merge(parameters_.Name(state_.square, prefix + "/square/"));
  return state;
}

}  // namespace deguv
