// The one matrix kernel behind every convolution and dense layer on the CPU.
//
// Its operands are addressed through tables of offsets, so that A can be the patches of an image,
// or the transpose of anything, without being copied. The instructions are chosen at run time.
#pragma once

#include <cstdint>
#include <span>

namespace deguv::cpu {

// A word is 32 bits: a float, or a pair of bfloat16 whose products are both added to the sum.
enum class Operands : uint8_t {
  kFloats,
  kPairs,           // A's offsets count words.
  kUnalignedPairs,  // A's offsets count bfloat16s; a word is any two neighbours.
};

// C(m, n) = sum over k of A(m, k) B(k, n), where
//   A(m, k) = a[a_rows[m] + a_columns[k]], B(k, n) = b[b_rows[k] + n], C(m, n) = c[c_rows[m] + n].
// Rows of B, and the bias, must be readable up to a whole number of vectors.
struct Product {
  Operands operands;
  const void* a;
  std::span<const int32_t> a_rows, a_columns;
  const void* b;
  const int32_t* b_rows;
  int columns;
  void* c;
  const int32_t* c_rows;
  bool c_is_bf16 = false;

  const float* bias = nullptr;  // By column.
  bool accumulate = false;      // Add to what an fp32 C holds.
  bool relu = false;
  // Zeroes C(m, n) unless gate[gate_rows[m] + n], of C's type, is positive: ReLU's derivative.
  const void* gate = nullptr;
  const int32_t* gate_rows = nullptr;
};

// On the calling thread. Pairs need HasBf16().
void Multiply(const Product& product);

// Turns up to 16 rows of `length` words into `length` rows of 16, padded with zeros.
void TransposeStrip(const uint32_t* from, int64_t from_stride, int rows, int64_t length,
                    uint32_t* to, int64_t to_stride);

int VectorLanes();  // In words.
bool HasBf16();

// Behaves as on a CPU without AVX-512. Affects plans made afterwards; not thread-safe.
void LimitToAvx2(bool limit);

}  // namespace deguv::cpu
