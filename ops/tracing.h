// Lets an export see through the fused operations.
#pragma once

namespace deguv {

// While it lives, this thread's operations for acting are made of LibTorch's own.
class Tracing {
 public:
  Tracing() { active_ = true; }
  Tracing(const Tracing&) = delete;
  ~Tracing() { active_ = false; }

  static bool active() { return active_; }

 private:
  static inline thread_local bool active_ = false;
};

}  // namespace deguv
