// Ties simulated time to the clock, so that the world does not wait for the policy.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace deguv {

// Pictures are taken at the ticks of the control period. An action takes effect when it arrives,
// and its step lasts until the next tick.
class RealTime {
 public:
  // In physics steps since the last picture.
  struct Steps {
    int late;   // Until the action takes effect.
    int total;  // Until the next picture.
  };

  RealTime(double timestep, int period) : timestep_(timestep), period_(period) {}

  void Start() { tick_ = Clock::now(); }

  // Call when an action arrives.
  Steps Plan() {
    const Clock::time_point now = Clock::now();
    tick_ = std::max(tick_, now - kLongestGap);
    const auto late = static_cast<int>((now - tick_) / timestep_);
    const int total = (late / period_ + 1) * period_;
    tick_ += std::chrono::duration_cast<Clock::duration>(total * timestep_);
    return {late, total};
  }

  // Until the end of the planned step.
  void Wait() const { std::this_thread::sleep_until(tick_); }

 private:
  using Clock = std::chrono::steady_clock;
  // Any more, as when a process is suspended, is not made up for.
  static constexpr std::chrono::seconds kLongestGap{1};

  const std::chrono::duration<double> timestep_;
  const int period_;
  Clock::time_point tick_;
};

}  // namespace deguv
