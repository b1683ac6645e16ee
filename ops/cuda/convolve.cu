// Runs the kernels of kernels/convolve.h, on LibTorch's current stream.

#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include "ops/kernels/convolve.h"

namespace deguv::kernels {

struct Gpu {
  __device__ static int Thread() { return threadIdx.x; }
  __device__ static int Block() { return blockIdx.x; }
  __device__ static int Blocks() { return gridDim.x; }

  __device__ static Group* Shared() {
    extern __shared__ Group shared[];
    return shared;
  }

  __device__ static uint32_t Address(const Group* shared) {
    return __cvta_generic_to_shared(shared);
  }

  // Into shared memory, in the background.
  __device__ static void Copy(Group* to, const Group* from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(Address(to)), "l"(from));
  }

  // For the whole block, and its copies.
  __device__ static void Wait() {
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
  }

  template <int Count, bool Transposed>
  __device__ static std::array<uint32_t, Count> Load(const Group* row) {
    std::array<uint32_t, Count> x;
    if constexpr (Count == 4 && Transposed) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                   : "r"(Address(row)));
    } else if constexpr (Count == 4) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                   : "r"(Address(row)));
    } else if constexpr (Transposed) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                   : "=r"(x[0]), "=r"(x[1])
                   : "r"(Address(row)));
    } else {
      asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                   : "=r"(x[0]), "=r"(x[1])
                   : "r"(Address(row)));
    }
    return x;
  }

  __device__ static void MultiplyAdd(const std::array<uint32_t, 4>& left,
                                     const std::array<uint32_t, 2>& right, Sums& sums) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
  }
};

namespace {

template <int Groups, typename Kernel>
__global__ void __launch_bounds__(kTeamSize, TensorCores::kBlocksPerProcessor)
    RunBlocks(const Kernel kernel) {
#if __CUDA_ARCH__ >= 800  // Older cards have no bfloat16, and never come here.
  kernel.template Run<Gpu, Groups>();
#endif
}

template <typename Kernel>
struct Start {
  template <int Groups>
  void operator()() const {
    C10_CUDA_CHECK(cudaFuncSetAttribute(RunBlocks<Groups, Kernel>,
                                        cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        TensorCores::kSharedGroups * sizeof(Group)));
    RunBlocks<Groups><<<blocks, kTeamSize, kernel.shared_groups() * sizeof(Group),
                        c10::cuda::getCurrentCUDAStream()>>>(kernel);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  }

  const Kernel& kernel;
  int blocks;
};

class Card final : public TensorCores {
 public:
  Card() {
    C10_CUDA_CHECK(cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, 0));
  }

  [[nodiscard]] int processors() const override { return processors_; }
  void Launch(const Convolve& kernel, int blocks) const override {
    WithGroups(kernel.groups, Start<Convolve>{kernel, blocks});
  }
  void Launch(const Correlate& kernel, int blocks) const override {
    WithGroups(kernel.groups, Start<Correlate>{kernel, blocks});
  }

 private:
  int processors_ = 0;
};

}  // namespace

const TensorCores& CudaTensorCores() {
  static const Card kCard;
  return kCard;
}

}  // namespace deguv::kernels
