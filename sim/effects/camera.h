// A camera that is not quite where it was meant to be.
#pragma once

#include "sim/effects/effect.h"

namespace deguv {

// For each episode: up to `shift` metres along each axis, `turn` radians about any axis, and `zoom`
// degrees more or less field of view.
std::unique_ptr<Effect> MisplaceCamera(double shift, double turn, double zoom);

}  // namespace deguv
