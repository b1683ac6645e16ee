// Runs each kernel with one block for an item, on LibTorch's current stream.

#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include <cub/block/block_reduce.cuh>

#include "ops/kernels/adam.h"
#include "ops/kernels/frames.h"
#include "ops/kernels/random.h"
#include "ops/kernels/views.h"

namespace deguv::kernels {
namespace {

struct BlockTeam {
  template <typename Body>
  __device__ static void For(int count, const Body& body) {
    for (int i = threadIdx.x; i < count; i += kTeamSize) body(i);
    __syncthreads();
  }

  template <typename Term>
  __device__ static Rgb Sum(int count, const Term& term) {
    using Reduce = cub::BlockReduce<Rgb, kTeamSize>;
    __shared__ Reduce::TempStorage storage;
    __shared__ Rgb total;
    Rgb own{};
    For(count, [&](int i) { own = own + term(i); });
    own = Reduce(storage).Sum(own);
    if (threadIdx.x == 0) total = own;
    __syncthreads();
    return total;
  }
};

template <typename Kernel>
__global__ void __launch_bounds__(kTeamSize) RunItem(const Kernel kernel) {
  kernel.Run(blockIdx.x, BlockTeam());
}

}  // namespace

template <typename Kernel>
void LaunchOnCuda(const Kernel& kernel, int64_t items) {
  RunItem<<<items, kTeamSize, 0, c10::cuda::getCurrentCUDAStream()>>>(kernel);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

template void LaunchOnCuda(const AdamStep&, int64_t);
template void LaunchOnCuda(const BeginStep&, int64_t);
template void LaunchOnCuda(const DrawNumbers&, int64_t);
template void LaunchOnCuda(const DrawRows&, int64_t);
template void LaunchOnCuda(const EncodeDepth&, int64_t);
template void LaunchOnCuda(const GatherPlanes<int16_t>&, int64_t);
template void LaunchOnCuda(const GatherPlanes<uint8_t>&, int64_t);
template void LaunchOnCuda(const MakeViews&, int64_t);
template void LaunchOnCuda(const PullViews&, int64_t);
template void LaunchOnCuda(const TrackWeights&, int64_t);

}  // namespace deguv::kernels
