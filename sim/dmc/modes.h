// The modes of DMC-GB and of the Distracting Control Suite.
#pragma once

#include "common/config.h"
#include "sim/effects/effect.h"

namespace deguv::dmc {

inline constexpr int kHorizon = 1000;

// The model must outlive the mode.
absl::StatusOr<Mode> MakeMode(const mjModel& visual, float floor_opacity, const Config& config,
                              const EnvironmentOptions& options);

}  // namespace deguv::dmc
