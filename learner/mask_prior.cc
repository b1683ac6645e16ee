#include "learner/mask_prior.h"

#include "ops/frames.h"

namespace deguv {
namespace {

constexpr double kLeastMovement = 0.0155;  // Metres: between two of depth's steps.
// A kind of pixel is kept if it has moved in more than about one pair of pictures in fifty.
constexpr double kMovedWeight = 24;

}  // namespace

Tensor MaskPrior(const Tensor& mask, const Lesson& lesson, const Config& config) {
  const Batch& batch = lesson.batch;
  // The same draw gives the same shifts.
  const Tensor other =
      lesson.replay.Observe(batch.rows.roll(1), DeviceReplay::kNow, lesson.critic_draw).depth;
  const Tensor nearer = EncodeDepth(batch.now.depth, config) - EncodeDepth(other, config);
  const Tensor moved = (nearer > kLeastMovement * config.depth_scale).to(at::kFloat);
  return at::lerp(mask, kMovedWeight * (mask - 1).square(), moved).mean();
}

}  // namespace deguv
