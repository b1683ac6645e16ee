// A task file's `reset`: where each episode starts.
#pragma once

#include <functional>

#include "common/random.h"
#include "sim/custom/names.h"

namespace deguv::custom {

using Placer = std::function<void(Random&, mjData&)>;

// To be called in order. The model must outlive them.
std::vector<Placer> ReadReset(const mjModel& model, const Field& section);

}  // namespace deguv::custom
