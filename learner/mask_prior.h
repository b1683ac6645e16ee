// A loss that tells the masker what moves, from depth alone.
#pragma once

#include "learner/auxiliary.h"

namespace deguv {

// A pixel that is nearer than it is at some other moment shows something that has moved there. The
// loss draws the mask up at those pixels, and down at the rest. `mask` is [B, F, H, W].
// If under 2% of the picture moves, the whole mask may go black before it tells the two apart.
Tensor MaskPrior(const Tensor& mask, const Lesson& lesson, const Config& config);

}  // namespace deguv
