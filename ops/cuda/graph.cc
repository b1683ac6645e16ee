#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>

#include <array>

#include "ops/repeater.h"
#include "ops/transfer.h"

namespace deguv {
namespace {

using Event = std::shared_ptr<CUevent_st>;

// The host sleeps on it, which leaves its core to an actor. On LibTorch's events it would spin.
Event MakeEvent() {
  cudaEvent_t event = nullptr;
  C10_CUDA_CHECK(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming));
  return {event, cudaEventDestroy};
}

class CudaGraph final : public Repeater {
 public:
  void Run(absl::FunctionRef<void()> work) override {
    const c10::cuda::CUDAStream caller = c10::cuda::getCurrentCUDAStream();
    if (runs_ <= kRehearsals) {
      // The default stream cannot be recorded, and libraries set each stream up at its first use.
      Follow(own_stream_, caller);
      const c10::cuda::CUDAStreamGuard guard(own_stream_);
      runs_ < kRehearsals ? work() : Record(work);
      Follow(caller, own_stream_);
    }
    if (runs_ >= kRehearsals) {
      // The host stays a few runs ahead: enough that the GPU never waits, and so few that the
      // host's counts remain true.
      cudaEvent_t done = done_[runs_ % done_.size()].get();
      C10_CUDA_CHECK(cudaEventSynchronize(done));
      graph_.replay();
      C10_CUDA_CHECK(cudaEventRecord(done, caller));
    }
    ++runs_;
  }

 private:
  void Record(absl::FunctionRef<void()> work) {
    own_stream_.synchronize();
    c10::cuda::CUDACachingAllocator::emptyCache();  // The graph keeps its own memory.
    // Other threads go on waiting for downloads meanwhile.
    graph_.capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
    work();
    graph_.capture_end();
  }

  const c10::cuda::CUDAStream own_stream_ = c10::cuda::getStreamFromPool();
  at::cuda::CUDAGraph graph_;
  const std::array<Event, 3> done_ = {MakeEvent(), MakeEvent(), MakeEvent()};
  int64_t runs_ = 0;
};

}  // namespace

std::unique_ptr<Repeater> MakeCudaGraph() { return std::make_unique<CudaGraph>(); }

}  // namespace deguv
