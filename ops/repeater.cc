#include "ops/repeater.h"

namespace deguv {

std::unique_ptr<Repeater> Repeater::Make([[maybe_unused]] const Compute& compute) {
#ifdef DEGUV_CUDA
  if (compute.device.is_cuda() && compute.fused) return MakeCudaGraph();
#endif
  return std::make_unique<Repeater>();
}

}  // namespace deguv
