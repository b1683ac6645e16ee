// Pictures made from a seed, so that nothing need be downloaded. The two kinds share no code:
// overlays are for training, and moving backgrounds are for evaluation.
#pragma once

#include <cstdint>

#include "media/image.h"

namespace deguv {

// A collage of shaded, grainy discs and boxes of all sizes, piled on one another. Such "dead
// leaves" have edges and flat regions at every scale, as photographs do.
Image GenerateOverlay(uint64_t seed, int size);

// One frame of an endless clip: swirling waves, seen through a random palette.
Image GenerateBackground(uint64_t clip, int step, int size);

}  // namespace deguv
