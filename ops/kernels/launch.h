// Runs a kernel on the device that holds its tensors.
#pragma once

#include "ops/cpu/vectorise.h"
#include "ops/kernels/portable.h"
#include "ops/torch.h"

namespace deguv::kernels {

struct CpuTeam {
  static void For(int count, const auto& body) {
#pragma GCC ivdep
    for (int i = 0; i < count; ++i) body(i);
  }

  static Rgb Sum(int count, const auto& term) {
    // Separate sums for each lane vectorise without reordering any addition.
    constexpr int kLanes = 64;
    std::array<std::array<float, kLanes>, 3> sums{};
    for (int first = 0; first < count; first += kLanes) {
      For(Min(kLanes, count - first), [&](int lane) {
        const Rgb value = term(first + lane);
        sums[0][lane] += value.r;
        sums[1][lane] += value.g;
        sums[2][lane] += value.b;
      });
    }
    Rgb total{};
    for (int lane = 0; lane < kLanes; ++lane)
      total = total + Rgb{sums[0][lane], sums[1][lane], sums[2][lane]};
    return total;
  }
};

template <typename Kernel>
void Launch(const Kernel& kernel, int64_t items, [[maybe_unused]] at::Device device) {
#ifdef DEGUV_CUDA
  if (device.is_cuda()) return LaunchOnCuda(kernel, items);
#endif
  constexpr int64_t kItemsPerTask = 8;
  at::parallel_for(0, items, kItemsPerTask, [&](int64_t begin, int64_t end) {
    cpu::Vectorised([&] {
      const Kernel own = kernel;  // No store can alias a local copy.
      for (int64_t item = begin; item < end; ++item) own.Run(item, CpuTeam());
    });
  });
}

// A contiguous tensor's data, or null if it is undefined.
template <typename T>
T* Pointer(const Tensor& tensor) {
  if (!tensor.defined()) return nullptr;
  TORCH_CHECK(tensor.is_contiguous(), "kernels need contiguous tensors");
  return tensor.data_ptr<T>();
}

}  // namespace deguv::kernels
