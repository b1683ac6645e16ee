// The faults of a stereo depth camera: shadows beside edges, holes, noise and coarse steps.
#pragma once

#include "sim/effects/effect.h"

namespace deguv {

// The noise and the holes grow with `strength`; 1 is meant to be an ordinary camera.
std::unique_ptr<Effect> AddDepthNoise(double strength);

}  // namespace deguv
