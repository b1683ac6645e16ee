// Beginning a run with an earlier one's weights: the key start_from.
#pragma once

#include "learner/agent.h"

namespace deguv {

// Takes every network, and neither Adam's moments nor the count of updates. Refuses a run in which
// the weights meant something else.
absl::Status StartFromEarlierRun(const Config& config, Agent& agent);

}  // namespace deguv
