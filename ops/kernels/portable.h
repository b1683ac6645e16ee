// Kernels are written once, for the CPU and for CUDA.
//
// A kernel is a struct of pointers and sizes with a method Run(item, team). Items are independent.
// The team is one CPU thread's vector lanes, or one CUDA block, and offers two loops:
//   team.For(count, [&](int i) { ... });
//   const Rgb total = team.Sum(count, [&](int i) { return Rgb{...}; });
// Each has finished, for the whole team, when it returns. Only code inside them may write.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define DEGUV_PORTABLE __host__ __device__
#else
#define DEGUV_PORTABLE
#endif

namespace deguv::kernels {

inline constexpr int kTeamSize = 256;  // The threads of a CUDA block.

// These pass values, where <algorithm>'s pass references, which stops loops from vectorising.
template <typename T>
DEGUV_PORTABLE T Min(T a, T b) {
  return b < a ? b : a;
}
template <typename T>
DEGUV_PORTABLE T Max(T a, T b) {
  return a < b ? b : a;
}
template <typename T>
DEGUV_PORTABLE T Clamp(T value, T low, T high) {
  return Min(Max(value, low), high);
}

struct Rgb {
  float r, g, b;
};

DEGUV_PORTABLE inline Rgb operator+(Rgb x, Rgb y) { return {x.r + y.r, x.g + y.g, x.b + y.b}; }
DEGUV_PORTABLE inline Rgb operator+(Rgb x, float s) { return {x.r + s, x.g + s, x.b + s}; }
DEGUV_PORTABLE inline Rgb operator*(Rgb x, float s) { return {x.r * s, x.g * s, x.b * s}; }
DEGUV_PORTABLE inline float Dot(Rgb x, Rgb y) { return x.r * y.r + x.g * y.g + x.b * y.b; }

// Defined in cuda/launch.cu, for each kernel.
template <typename Kernel>
void LaunchOnCuda(const Kernel& kernel, int64_t items);

}  // namespace deguv::kernels
