// Pictures of what the masker keeps.
#pragma once

#include "actor/evaluation.h"
#include "common/files.h"

namespace deguv {

// Writes masks.png and masks.mp4 into the folder. There is a row for each of the task's modes, and
// its columns are colour, depth (nearer is brighter), the mask and the masked colour.
absl::Status WriteShowcase(const Candidate& candidate, const std::vector<std::string>& modes,
                           const Path& folder, const std::stop_token& stop);

}  // namespace deguv
