// Plain loops, compiled for each instruction set and chosen at run time.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "ops/cpu/gemm.h"

namespace deguv::cpu {

[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma")]] void WithAvx512(
    const auto& work) {
  work();
}
[[gnu::flatten, gnu::target("avx2,fma")]] void WithAvx2(const auto& work) { work(); }

// Calls `work`, with everything that it calls inlined and vectorised for this CPU.
void Vectorised(const auto& work) {
  const int lanes = VectorLanes();
  if (lanes == 16) {
    WithAvx512(work);
  } else if (lanes == 8) {
    WithAvx2(work);
  } else {
    work();
  }
}

// The bits of a bfloat16.
using Bf16 = uint16_t;

// Converts a float to T, a float or a Bf16, rounding to the nearest even.
template <typename T>
T Narrow(float value) {
  if constexpr (std::is_same_v<T, float>) {
    return value;
  } else {
    const auto bits = std::bit_cast<uint32_t>(value);
    return static_cast<Bf16>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }
}

inline float Widen(float value) { return value; }
inline float Widen(Bf16 value) { return std::bit_cast<float>(uint32_t{value} << 16); }

inline uint32_t Pair(Bf16 first, Bf16 second) { return first | uint32_t{second} << 16; }

constexpr auto DivideUp(auto value, auto step) { return (value + step - 1) / step; }
constexpr auto RoundUp(auto value, auto step) { return DivideUp(value, step) * step; }

}  // namespace deguv::cpu
