// The weights that one optimiser steps, side by side in one buffer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/device.h"
#include "policy/tensor_file.h"

namespace deguv {

// Networks call Add as they are built, and keep what it returns; their owner then calls Seal.
class Parameters {
 public:
  // Without a seed, random weights start at zero: for networks whose weights will be loaded.
  Parameters(std::string name, const Compute& compute, std::optional<uint64_t> seed);

  Tensor Add(const std::string& name, const Tensor& initial);
  // Moves everything into the flat buffer, on the device. A second call does nothing.
  void Seal();

  // Starting values. This one is orthogonal as a matrix whose columns are its last dimension.
  Tensor Orthogonal(at::IntArrayRef shape, double gain);
  Tensor Normal(at::IntArrayRef shape, double deviation);
  Tensor Uniform(at::IntArrayRef shape, double low, double high);

  // A view of sealed weights whose names begin with `prefix`, which must have been added together.
  [[nodiscard]] Parameters Only(std::string_view prefix) const;
  // A view of the others, where those were added first.
  [[nodiscard]] Tensor FlatAfter(std::string_view prefix) const {
    return flat_.slice(0, Only(prefix).flat().numel());
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Compute& compute() const { return compute_; }
  [[nodiscard]] const Tensor& flat() const { return flat_; }
  [[nodiscard]] const std::vector<Tensor>& tensors() const { return tensors_; }

  // Each weight's part of `buffer`, which is laid out like flat(), as "group.name".
  [[nodiscard]] NamedTensors Name(const Tensor& buffer, const std::string& prefix = "") const;

 private:
  [[nodiscard]] std::vector<Tensor> Split(const Tensor& buffer) const;

  std::string name_;
  Compute compute_;
  std::optional<at::Generator> generator_;
  std::vector<std::string> names_;
  std::vector<Tensor> tensors_;
  Tensor flat_;
};

}  // namespace deguv
