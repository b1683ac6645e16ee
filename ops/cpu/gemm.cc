#include "ops/cpu/gemm.h"

#include <algorithm>
#include <array>
#include <cstring>

// Highway compiles this file once for each remaining instruction set.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX10_2)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/gemm.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace deguv::cpu::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

constexpr int kLanes = hn::MaxLanes(Floats());
constexpr bool kManyRegisters = HWY_TARGET <= HWY_AVX3;
// Bytes of B that are used for all rows of A before moving on. They should stay in the L1 cache.
constexpr int kPanelBytes = kManyRegisters ? 24 << 10 : 20 << 10;

// The most rows whose sums, and addresses, fit in registers.
constexpr int RowsPerTile(int vectors) {
  return (kManyRegisters ? std::array{11, 10, 8, 6} : std::array{10, 6, 4, 2})[vectors - 1];
}

template <Operands Kind>
HWY_INLINE Vector MultiplyAdd(Vector a, Vector b, Vector sum) {
  if constexpr (Kind == Operands::kFloats) {
    return hn::MulAdd(a, b, sum);
  } else {
    const hn::Repartition<hwy::bfloat16_t, Floats> pairs;
    Vector odd = hn::Zero(Floats());
    const Vector even = hn::ReorderWidenMulAccumulate(Floats(), hn::BitCast(pairs, a),
                                                      hn::BitCast(pairs, b), sum, odd);
    return hn::RearrangeToOddPlusEven(even, odd);
  }
}

template <typename T>
HWY_INLINE Vector LoadAsFloats(const T* from, int count) {
  const hn::Rebind<T, Floats> tag;
  const auto loaded = count == kLanes ? hn::LoadU(tag, from) : hn::LoadN(tag, from, count);
  if constexpr (std::is_same_v<T, float>) {
    return loaded;
  } else {
    return hn::PromoteTo(Floats(), loaded);
  }
}

template <typename T>
HWY_INLINE void StoreFloats(Vector values, T* to, int count) {
  const hn::Rebind<T, Floats> tag;
  hn::Vec<decltype(tag)> converted;
  if constexpr (std::is_same_v<T, float>) {
    converted = values;
  } else {
    converted = hn::DemoteTo(tag, values);
  }
  if (count == kLanes) {
    hn::StoreU(converted, tag, to);
  } else {
    hn::StoreN(converted, tag, to, count);
  }
}

// Computes kVectors vectors of columns, from `column` on, for every row. C holds T. The product
// comes by value, so that the compiler knows that stores leave it alone.
template <Operands Kind, typename T, int kVectors>
HWY_NOINLINE void MultiplyPanel(const Product p, const int column) {
  constexpr int kRows = RowsPerTile(kVectors);
  using Unit = std::conditional_t<Kind == Operands::kUnalignedPairs, uint16_t, uint32_t>;
  const int rows = static_cast<int>(p.a_rows.size());
  const int last_count = std::min(kLanes, p.columns - column - (kVectors - 1) * kLanes);
  const float* b = static_cast<const float*>(p.b) + column;
  const Vector zero = hn::Zero(Floats());

  for (int first = 0; first < rows; first += kRows) {
    const Unit* a[kRows];          // NOLINT(modernize-avoid-c-arrays): std::array drops alignment.
    Vector sums[kRows][kVectors];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r) {
      a[r] = static_cast<const Unit*>(p.a) + p.a_rows[std::min(first + r, rows - 1)];
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = p.bias != nullptr ? hn::LoadU(Floats(), &p.bias[column + v * kLanes]) : zero;
      }
    }

    for (size_t k = 0; k < p.a_columns.size(); ++k) {
      const ptrdiff_t offset = p.a_columns[k];
      const float* b_row = b + p.b_rows[k];
      Vector weights[kVectors];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 4
      for (ptrdiff_t v = 0; v < kVectors; ++v) weights[v] = hn::LoadU(Floats(), b_row + v * kLanes);
#pragma GCC unroll 16
      for (int r = 0; r < kRows; ++r) {
        float word = 0;
        std::memcpy(&word, a[r] + offset, sizeof(word));
        const Vector value = hn::Set(Floats(), word);
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v)
          sums[r][v] = MultiplyAdd<Kind>(weights[v], value, sums[r][v]);
      }
    }

#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r) {
      if (first + r >= rows) break;
      T* c = static_cast<T*>(p.c) + p.c_rows[first + r] + column;
#pragma GCC unroll 4
      for (ptrdiff_t v = 0; v < kVectors; ++v) {
        const int count = v + 1 < kVectors ? kLanes : last_count;
        Vector sum = sums[r][v];
        if (p.accumulate) sum = hn::Add(sum, LoadAsFloats(c + v * kLanes, count));
        if (p.relu) sum = hn::IfThenZeroElse(hn::Lt(sum, zero), sum);  // Lets NaN through.
        if (p.gate != nullptr) {
          const T* gate = static_cast<const T*>(p.gate) + p.gate_rows[first + r] + column;
          sum = hn::IfThenElseZero(hn::Gt(LoadAsFloats(gate + v * kLanes, count), zero), sum);
        }
        StoreFloats(sum, c + v * kLanes, count);
      }
    }
  }
}

template <Operands Kind, typename T>
void MultiplyPanels(const Product& p, int widest) {
  constexpr std::array kPanels = {MultiplyPanel<Kind, T, 1>, MultiplyPanel<Kind, T, 2>,
                                  MultiplyPanel<Kind, T, 3>, MultiplyPanel<Kind, T, 4>};
  for (int column = 0; column < p.columns; column += widest * kLanes) {
    kPanels[std::min(widest, hwy::DivCeil(p.columns - column, kLanes)) - 1](p, column);
  }
}

// With an fp32 C, a long sum is taken in stretches that keep B in the cache.
template <Operands Kind>
void MultiplyInStretches(const Product& whole, int widest) {
  const size_t depth = whole.a_columns.size();
  const size_t longest = kPanelBytes / (sizeof(Vector) * widest);
  const size_t stretches = std::max<size_t>(1, hwy::DivCeil(depth, longest));
  for (size_t i = 0; i < stretches; ++i) {
    const size_t begin = depth * i / stretches;
    Product part = whole;
    part.a_columns = whole.a_columns.subspan(begin, depth * (i + 1) / stretches - begin);
    part.b_rows += begin;
    if (i > 0) {
      part.bias = nullptr;
      part.accumulate = true;
    }
    if (i + 1 < stretches) {
      part.relu = false;
      part.gate = nullptr;
    }
    MultiplyPanels<Kind, float>(part, widest);
  }
}

void MultiplyHere(const Product& p) {
  const int vectors = hwy::DivCeil(p.columns, kLanes);
  const int widest = std::min(vectors, kManyRegisters ? 4 : (vectors % 3 == 0 ? 3 : 2));
  if (p.operands == Operands::kFloats) {
    MultiplyInStretches<Operands::kFloats>(p, widest);
  } else if constexpr (HWY_NATIVE_DOT_BF16) {
    if (p.operands == Operands::kPairs) {
      MultiplyInStretches<Operands::kPairs>(p, widest);
    } else if (p.c_is_bf16) {
      MultiplyPanels<Operands::kUnalignedPairs, hwy::bfloat16_t>(p, widest);
    } else {
      MultiplyInStretches<Operands::kUnalignedPairs>(p, widest);
    }
  } else {
    HWY_ABORT("this CPU has no bfloat16 instructions");
  }
}

// Works in squares of kLanes. Interleaving row i with row i + kLanes / 2, log2(kLanes) times over,
// transposes one.
void TransposeStripHere(const uint32_t* from, int64_t from_stride, int rows, int64_t length,
                        uint32_t* to, int64_t to_stride) {
  const hn::ScalableTag<uint32_t> words;
  for (int64_t along = 0; along < length; along += kLanes) {
    const int64_t count = std::min<int64_t>(kLanes, length - along);
    for (int first = 0; first < 16; first += kLanes) {
      hn::Vec<decltype(words)> square[kLanes], mixed[kLanes];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) {
        square[i] = first + i < rows
                        ? hn::LoadN(words, from + (first + i) * from_stride + along, count)
                        : hn::Zero(words);
      }
#pragma GCC unroll 4
      for (int width = 1; width < kLanes; width *= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < kLanes; ++i) {
          const auto upper = square[i / 2];
          const auto lower = square[i / 2 + kLanes / 2];
          mixed[i] = i % 2 == 0 ? hn::InterleaveWholeLower(words, upper, lower)
                                : hn::InterleaveWholeUpper(words, upper, lower);
        }
#pragma GCC unroll 16
        for (int i = 0; i < kLanes; ++i) square[i] = mixed[i];
      }
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) {
        if (i < count) hn::StoreU(square[i], words, to + (along + i) * to_stride + first);
      }
    }
  }
}

int VectorLanesHere() { return kLanes; }
bool HasBf16Here() { return HWY_NATIVE_DOT_BF16; }

}  // namespace
}  // namespace deguv::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace deguv::cpu {

HWY_EXPORT(MultiplyHere);
HWY_EXPORT(TransposeStripHere);
HWY_EXPORT(VectorLanesHere);
HWY_EXPORT(HasBf16Here);

void Multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(MultiplyHere)(product); }
void TransposeStrip(const uint32_t* from, int64_t from_stride, int rows, int64_t length,
                    uint32_t* to, int64_t to_stride) {
  HWY_DYNAMIC_DISPATCH(TransposeStripHere)(from, from_stride, rows, length, to, to_stride);
}
int VectorLanes() { return HWY_DYNAMIC_DISPATCH(VectorLanesHere)(); }
bool HasBf16() { return HWY_DYNAMIC_DISPATCH(HasBf16Here)(); }

// Better instruction sets have lower bits.
void LimitToAvx2(bool limit) { hwy::DisableTargets(limit ? HWY_AVX2 - 1 : 0); }

}  // namespace deguv::cpu
#endif
