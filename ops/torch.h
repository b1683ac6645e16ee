// The parts of LibTorch that we use. This header is precompiled.
#pragma once

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

namespace deguv {

using at::Tensor;

}  // namespace deguv
