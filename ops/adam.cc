#include "ops/adam.h"

#include "ops/kernels/adam.h"
#include "ops/kernels/launch.h"

namespace deguv {
namespace {

using kernels::Pointer;

int64_t Stretches(const Tensor& weights) {
  return cpu::DivideUp(weights.numel(), kernels::kStretch);
}

}  // namespace

AdamState::AdamState(const Tensor& weights)
    : mean(at::zeros_like(weights)),
      square(at::zeros_like(weights)),
      steps(at::zeros({}, weights.options().dtype(at::kLong))) {}

void AdamStep(const Tensor& weights, const Tensor& gradient, const AdamOptions& options,
              const AdamState& state, const FaultWatch& watch) {
  const Tensor squared_norm = at::dot(gradient, gradient);
  kernels::Launch(kernels::BeginStep{.loss = Pointer<float>(watch.loss),
                                     .squared_norm = Pointer<float>(squared_norm),
                                     .code = watch.code,
                                     .fault = Pointer<int64_t>(watch.fault),
                                     .steps = Pointer<int64_t>(state.steps)},
                  1, weights.device());
  kernels::Launch(kernels::AdamStep{.gradient = Pointer<float>(gradient),
                                    .squared_norm = Pointer<float>(squared_norm),
                                    .fault = Pointer<int64_t>(watch.fault),
                                    .steps = Pointer<int64_t>(state.steps),
                                    .size = weights.numel(),
                                    .rate = static_cast<float>(options.rate),
                                    .beta1 = static_cast<float>(options.beta1),
                                    .clip = static_cast<float>(options.clip),
                                    .decay = static_cast<float>(options.decay),
                                    .weights = Pointer<float>(weights),
                                    .mean = Pointer<float>(state.mean),
                                    .square = Pointer<float>(state.square)},
                  Stretches(weights), weights.device());
}

void Track(const Tensor& follower, const Tensor& leader, double rate, const Tensor& steps) {
  if (leader.numel() == 0) return;
  kernels::Launch(kernels::TrackWeights{.leader = Pointer<float>(leader),
                                        .steps = Pointer<int64_t>(steps),
                                        .size = leader.numel(),
                                        .rate = static_cast<float>(rate),
                                        .follower = Pointer<float>(follower)},
                  Stretches(leader), leader.device());
}

}  // namespace deguv
