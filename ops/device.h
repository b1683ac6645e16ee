// Where, and how precisely, tensors are computed.
#pragma once

#include "absl/status/statusor.h"
#include "common/config.h"
#include "ops/torch.h"

namespace deguv {

// Tensors between operations are always fp32. With `bf16`, convolutions and matrix products round
// their operands to bfloat16, and still sum in fp32. A GPU's matrix products round to TF32 instead,
// which needs no copy of them.
struct Compute {
  [[nodiscard]] at::TensorOptions floats() const { return at::device(device).dtype(at::kFloat); }
  [[nodiscard]] std::string Describe() const;

  at::Device device = at::kCPU;
  bool bf16 = false;
  bool fused = true;  // The key gpu_fusion.
};

// From the keys `device` and `precision`.
absl::StatusOr<Compute> ChooseCompute(const Config& config);

// Sets how a GPU's matrix products round, for the whole process. ChooseCompute has done so.
void UsePrecision(const Compute& compute);

// The first GPU's name, or why there is none.
std::string DescribeGpu();

int CountGpus();

// For actors and evaluators, which stay on the CPU and take bf16 only if it has it.
Compute ActingCompute(const Config& config);

// How many threads the calling thread's operations use.
void UseThreads(int count);

int64_t FreeBytes(at::Device device);

// Waits for the device's queued work.
void Synchronise(at::Device device);

}  // namespace deguv
