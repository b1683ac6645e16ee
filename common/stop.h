// Ending loops on request.
#pragma once

#include <stop_token>

#include "absl/time/clock.h"

namespace deguv {

// Call before any thread starts. The token is stopped by the first SIGINT or SIGTERM; a later
// one ends the process at once.
std::stop_token StopOnSignal();

// Returns false, early, if a stop is requested.
bool Sleep(absl::Duration duration, const std::stop_token& stop);

// Says when a period has passed since it last said so.
class Every {
 public:
  explicit Every(absl::Duration period) : period_(period) {}
  bool Due();

 private:
  absl::Duration period_;
  absl::Time last_ = absl::Now();
};

}  // namespace deguv
