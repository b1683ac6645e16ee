// Optimiser steps over flat fp32 buffers. None of them waits for the device.
#pragma once

#include "ops/torch.h"

namespace deguv {

struct AdamOptions {
  double rate;
  double beta1 = 0.9;
  double clip = 0;   // The largest gradient norm; 0 for no limit.
  double decay = 0;  // Times the weights, joins the clipped gradient.
};

struct AdamState {
  explicit AdamState(const Tensor& weights);

  Tensor mean, square;
  Tensor steps;  // An int64.
};

// `fault` is an int64 that is 0 while all is well. A non-finite loss or gradient sets it to
// `code`, and from then on no step moves any weight.
struct FaultWatch {
  Tensor loss;
  Tensor fault;
  int64_t code;
};

void AdamStep(const Tensor& weights, const Tensor& gradient, const AdamOptions& options,
              const AdamState& state, const FaultWatch& watch);

// Moves `follower` towards `leader` by `rate`. Given a count of `steps`, it moves by at least
// 1 / steps, so that an average owes nothing to where it started.
void Track(const Tensor& follower, const Tensor& leader, double rate, const Tensor& steps = {});

}  // namespace deguv
