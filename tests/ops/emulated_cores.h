// Runs the tensor-core kernels on the CPU, with a fibre for each GPU thread. The registers'
// layouts are those that the PTX manual gives for ldmatrix and mma.m16n8k16.
#pragma once

#include "ops/kernels/convolve.h"

namespace deguv {

class EmulatedCores final : public kernels::TensorCores {
 public:
  explicit EmulatedCores(int processors) : processors_(processors) {}

  [[nodiscard]] int processors() const override { return processors_; }
  void Launch(const kernels::Convolve& kernel, int blocks) const override;
  void Launch(const kernels::Correlate& kernel, int blocks) const override;

 private:
  int processors_;
};

}  // namespace deguv
