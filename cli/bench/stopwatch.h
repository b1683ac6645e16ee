// Timing for the `bench` commands.
#pragma once

#include <chrono>
#include <stop_token>

#include "cli/command.h"

namespace deguv {

class Stopwatch {
 public:
  struct Timing {
    [[nodiscard]] double rate() const { return count / seconds; }

    int64_t count;
    double seconds;
  };

  void Declare(Flags& flags) {
    flags.Number("--seconds", seconds_, 1, 3600, "How long to measure for; by default 5");
  }

  // Calls `work`, which returns how many things it did, once to warm up and then until the time
  // has passed.
  [[nodiscard]] Timing Measure(const auto& work, const std::stop_token& stop) const {
    work();
    const auto start = std::chrono::steady_clock::now();
    Timing timing{};
    do {
      timing.count += work();
      timing.seconds =
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    } while (timing.seconds < seconds_ && !stop.stop_requested());
    return timing;
  }

 private:
  int seconds_ = 5;
};

}  // namespace deguv
