// Objects that stand about in view. They have colour and depth, and no physics.
#pragma once

#include "sim/effects/effect.h"

namespace deguv {

// They stand on level, fixed surfaces. As an episode starts, none touches or hides anything that
// moves, nor any small fixture.
std::unique_ptr<Effect> AddClutter();

}  // namespace deguv
