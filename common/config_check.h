// Refusing values that do not go together.
#pragma once

#include "common/config.h"

namespace deguv {

// Names the first reason why the configuration makes no sense, or is too large.
absl::Status CheckConfig(const Config& config);

// How many numbers the encoder's body makes of one observation, before any linear layer.
int64_t BodyFeatures(const Config& config);

}  // namespace deguv
