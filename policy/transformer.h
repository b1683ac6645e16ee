// The vision transformer (Dosovitskiy et al., 2021), as an encoder's body.
#pragma once

#include "policy/encoder.h"

namespace deguv {

std::unique_ptr<Encoder::Body> MakeTransformer(const Config& config, Parameters& parameters);

}  // namespace deguv
