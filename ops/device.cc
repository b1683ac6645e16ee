#include "ops/device.h"

#include <mutex>

#ifdef DEGUV_CUDA
#include <cuda_runtime_api.h>
#endif

#include "common/machine.h"
#include "common/status.h"
#include "ops/cpu/gemm.h"

namespace deguv {
namespace {

struct Card {
  std::string name;
  bool has_bf16;
  int64_t free_bytes;
};

absl::StatusOr<Card> FindCard() {
#ifdef DEGUV_CUDA
  constexpr int kAmpere = 8;
  cudaDeviceProp properties{};
  size_t free = 0;
  size_t total = 0;
  cudaError_t error = cudaGetDeviceProperties(&properties, 0);
  if (error == cudaSuccess) error = cudaMemGetInfo(&free, &total);
  if (error != cudaSuccess) return Refused(cudaGetErrorString(error));
  return Card{.name = properties.name,
              .has_bf16 = properties.major >= kAmpere,
              .free_bytes = static_cast<int64_t>(free)};
#else
  return Refused("this is the CPU build");
#endif
}

// PyTorch's own variable, ATEN_CPU_CAPABILITY=avx2, limits our kernels too.
bool CpuHasBf16() {
  static const bool kHas = [] {
    if (at::get_cpu_capability() != "AVX512") cpu::LimitToAvx2(true);
    return cpu::HasBf16();
  }();
  return kHas;
}

}  // namespace

std::string Compute::Describe() const {
  return absl::StrCat(device.is_cuda() ? "cuda" : "cpu", " in ", bf16 ? "bf16" : "fp32");
}

absl::StatusOr<Compute> ChooseCompute(const Config& config) {
  Compute compute{.bf16 = CpuHasBf16()};
  if (config.device != "cpu") {
    if (const auto card = FindCard(); card.ok()) {
      compute = {
          .device = at::Device(at::kCUDA, 0), .bf16 = card->has_bf16, .fused = config.gpu_fusion};
      at::globalContext().setBenchmarkCuDNN(!config.lockstep);  // Shapes never change.
      at::globalContext().setDeterministicCuDNN(config.lockstep);
      at::globalContext().setAllowTF32CuDNN(false);  // So that fp32 means fp32.
    } else if (config.device == "cuda") {
      return Within("cannot use the device cuda", card.status());
    }
  }
  if (config.precision == "bf16" && !compute.bf16) {
    return Refused("precision is bf16, but this device has no bfloat16 instructions");
  }
  compute.bf16 &= config.precision != "fp32";
  UsePrecision(compute);
  return compute;
}

void UsePrecision(const Compute& compute) {
  if (compute.device.is_cuda()) at::globalContext().setAllowTF32CuBLAS(compute.bf16);
}

std::string DescribeGpu() {
  const auto card = FindCard();
  return card.ok() ? card->name : absl::StrCat("none (", card.status().message(), ")");
}

int CountGpus() {
#ifdef DEGUV_CUDA
  if (int count = 0; cudaGetDeviceCount(&count) == cudaSuccess) return count;
#endif
  return 0;
}

Compute ActingCompute(const Config& config) {
  return {.bf16 = CpuHasBf16() && config.precision != "fp32"};
}

void UseThreads(int count) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  at::internal::lazy_init_num_threads();  // Or it would overwrite our choice later.
  at::set_num_threads(count);
}

int64_t FreeBytes(at::Device device) {
  return device.is_cuda() ? FindCard().value_or(Card{}).free_bytes : AvailableMemoryBytes();
}

void Synchronise(at::Device device) {
  if (device.is_cuda()) at::zeros({}, device).item();
}

}  // namespace deguv
