#include "ops/frames.h"

#include "ops/kernels/frames.h"
#include "ops/kernels/launch.h"
#include "ops/tracing.h"

namespace deguv {
namespace {

using kernels::Pointer;

template <typename T>
void Gather(const Tensor& store, const Tensor& slots, const Tensor& draws, int shift,
            const Tensor& gathered) {
  const int64_t size = store.size(-1);
  kernels::Launch(
      kernels::GatherPlanes<T>{.store = Pointer<T>(store),
                               .slots = Pointer<int64_t>(slots),
                               .draws = Pointer<float>(draws),
                               .stack = static_cast<int>(slots.size(1)),
                               .planes = static_cast<int>(store.stride(0) / (size * size)),
                               .size = static_cast<int>(size),
                               .shift = shift,
                               .gathered = Pointer<T>(gathered)},
      slots.numel(), store.device());
}

Tensor Encode(const Tensor& depth, const Config& config) {
  Tensor encoded = at::empty(depth.sizes(), depth.options().dtype(at::kFloat));
  const int64_t pixels = depth.size(-1) * depth.size(-2);
  kernels::Launch(kernels::EncodeDepth{.depth = Pointer<int16_t>(depth),
                                       .pixels = static_cast<int>(pixels),
                                       .wrapped = config.depth_encoding == "wrapped",
                                       .centre = static_cast<float>(config.depth_centre),
                                       .scale = static_cast<float>(config.depth_scale),
                                       .limit = static_cast<float>(config.depth_limit),
                                       .encoded = Pointer<float>(encoded)},
                  depth.numel() / pixels, depth.device());
  return encoded;
}

}  // namespace

Tensor GatherAndShift(const Tensor& store, const Tensor& slots, const Tensor& draws, int shift) {
  std::vector<int64_t> sizes = slots.sizes().vec();
  sizes.insert(sizes.end(), store.sizes().begin() + 1, store.sizes().end());
  Tensor gathered = at::empty(sizes, store.options());
  (store.scalar_type() == at::kByte ? Gather<uint8_t> : Gather<int16_t>)(store, slots.contiguous(),
                                                                         draws.contiguous(), shift,
                                                                         gathered);
  return gathered;
}

Tensor Crop(const Tensor& pictures, const Tensor& corners, int64_t size) {
  const int64_t count = pictures.size(0);
  const int64_t side = pictures.size(-1);
  const Tensor lines = corners.unsqueeze(2) + at::arange(size, corners.options());
  const Tensor places = lines.select(1, 0).unsqueeze(2) * side + lines.select(1, 1).unsqueeze(1);
  const Tensor planes = pictures.reshape({count, -1, side * side});
  std::vector<int64_t> sizes = pictures.sizes().vec();
  sizes.end()[-2] = sizes.end()[-1] = size;
  return planes.gather(2, places.view({count, 1, -1}).expand({-1, planes.size(1), -1})).view(sizes);
}

Tensor UnitColour(const Tensor& colour) { return colour.to(at::kFloat).div_(255); }

Tensor PerStream(const Tensor& planes, int64_t rows) {
  return planes.repeat({rows / planes.size(0), 1, 1, 1});
}

Tensor EncodeDepth(const Tensor& depth, const Config& config) {
  if (!Tracing::active()) return Encode(depth, config);
  // A table of every depth is exact in any runtime, even where `wrapped` jumps.
  const Tensor table = Encode(at::arange(1 << 16).to(at::kShort).unsqueeze(0), config).flatten();
  return table.index_select(0, depth.to(at::kInt).flatten()).view(depth.sizes());
}

}  // namespace deguv
