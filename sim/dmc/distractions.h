// The random walks of the Distracting Control Suite (Stone et al., 2021).
#pragma once

#include "sim/effects/effect.h"

namespace deguv::dmc {

inline constexpr int kStepsPerChange = 2;

// The camera drifts within a patch of a shell, and stays aimed at what it looked at.
std::unique_ptr<Effect> WanderingCamera(double intensity);

// Every material drifts about its own colour. The model must outlive the effect.
std::unique_ptr<Effect> WanderingColours(const mjModel& visual, double intensity);

}  // namespace deguv::dmc
