#include "ops/random.h"

#include "ops/kernels/launch.h"
#include "ops/kernels/random.h"

namespace deguv {
namespace {

using kernels::Pointer;

kernels::Source SourceOf(const Draw& draw, Stream purpose) {
  return {.key = DeriveSeed(draw.seed, purpose), .update = Pointer<int64_t>(draw.update)};
}

Tensor Numbers(const Draw& draw, Stream purpose, bool normal, int64_t samples, int64_t width) {
  Tensor numbers = at::empty({samples, width}, draw.update.options().dtype(at::kFloat));
  kernels::Launch(kernels::DrawNumbers{.source = SourceOf(draw, purpose),
                                       .normal = normal,
                                       .per_item = static_cast<int>(width),
                                       .numbers = Pointer<float>(numbers)},
                  samples, numbers.device());
  return numbers;
}

}  // namespace

Tensor Draw::Uniform(Stream purpose, int64_t samples, int64_t width) const {
  return Numbers(*this, purpose, /*normal=*/false, samples, width);
}

Tensor Draw::Normal(Stream purpose, int64_t samples, int64_t width) const {
  return Numbers(*this, purpose, /*normal=*/true, samples, width);
}

Tensor Draw::Rows(Stream purpose, int64_t count, const Tensor& window, int64_t capacity) const {
  Tensor rows = at::empty({count}, update.options());
  kernels::Launch(kernels::DrawRows{.source = SourceOf(*this, purpose),
                                    .window = Pointer<int64_t>(window),
                                    .capacity = capacity,
                                    .count = static_cast<int>(count),
                                    .rows = Pointer<int64_t>(rows)},
                  1, rows.device());
  return rows;
}

}  // namespace deguv
