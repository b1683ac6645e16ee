#include "ops/cpu/matmul.h"

#include <algorithm>
#include <vector>

#include "ops/cpu/vectorise.h"

namespace deguv::cpu {
namespace {

constexpr int64_t kWordsPerLine = 16;
constexpr int64_t kWordsPerTask = 1 << 15;
constexpr int64_t kMultipliesPerTask = 1 << 22;
constexpr int64_t kBlockRows = 96;
constexpr int64_t kBlockColumns = 768;

std::vector<int32_t> Multiples(int64_t count, int64_t stride) {
  std::vector<int32_t> offsets(count);
  for (int64_t i = 0; i < count; ++i) offsets[i] = static_cast<int32_t>(i * stride);
  return offsets;
}

// A matrix of words. An odd number of cache lines to a row spreads a column over the cache.
struct Words {
  Words(int64_t rows, int64_t columns)
      : stride((DivideUp(columns, kWordsPerLine) | 1) * kWordsPerLine),
        storage(at::detail::empty_cpu({rows, stride}, at::kInt)),
        data(static_cast<uint32_t*>(storage.data_ptr())) {}

  int64_t stride;
  Tensor storage;
  uint32_t* data;
};

// Makes a matrix from fill(row, its words), and pads the rows with zeros.
Words MakeWords(int64_t rows, int64_t columns, const auto& fill) {
  Words words(rows, columns);
  at::parallel_for(0, rows, DivideUp(kWordsPerTask, columns), [&](int64_t begin, int64_t end) {
    Vectorised([&] {
      for (int64_t row = begin; row < end; ++row) {
        uint32_t* to = words.data + row * words.stride;
        std::fill_n(to + RoundUp(columns, kWordsPerLine) - kWordsPerLine, kWordsPerLine, 0);
        fill(row, to);
      }
    });
  });
  return words;
}

uint32_t PairOf(float first, float second) {
  return Pair(Narrow<Bf16>(first), Narrow<Bf16>(second));
}

// For a matrix whose rows are contiguous. With bf16, pairs each row with the next.
Words PackDown(const Matrix& m, bool bf16) {
  return MakeWords(bf16 ? DivideUp(m.rows, 2) : m.rows, m.columns,
                   [m, bf16](int64_t row, uint32_t* to) {
                     const float* from = m.data + (bf16 ? 2 * row : row) * m.row_stride;
                     if (!bf16) {
                       std::memcpy(to, from, m.columns * sizeof(float));
                     } else if (2 * row + 1 < m.rows) {
                       for (int64_t i = 0; i < m.columns; ++i)
                         to[i] = PairOf(from[i], from[m.row_stride + i]);
                     } else {
                       for (int64_t i = 0; i < m.columns; ++i) to[i] = PairOf(from[i], 0);
                     }
                   });
}

// For a matrix whose rows are contiguous. Pairs each number with its neighbour.
Words PackAcross(const Matrix& m) {
  return MakeWords(m.rows, DivideUp(m.columns, 2), [m](int64_t row, uint32_t* to) {
    const float* from = m.data + row * m.row_stride;
    for (int64_t i = 0; i < m.columns / 2; ++i) to[i] = PairOf(from[2 * i], from[2 * i + 1]);
    if (m.columns % 2 != 0) to[m.columns / 2] = PairOf(from[m.columns - 1], 0);
  });
}

// A matrix as Product reads its A, with any pairs taken along the rows.
struct Operand {
  const uint32_t* data;
  int64_t row_stride, column_stride;
  Tensor storage;
};

Operand OperandOf(const Matrix& m, bool bf16) {
  if (!bf16) return {reinterpret_cast<const uint32_t*>(m.data), m.row_stride, m.column_stride};
  if (m.column_stride == 1) {
    const Words words = PackAcross(m);
    return {words.data, words.stride, 1, words.storage};
  }
  const Words words = PackDown(m.Transposed(), true);
  return {words.data, 1, words.stride, words.storage};
}

Words PackRight(const Matrix& b, bool bf16) {
  if (b.column_stride == 1) return PackDown(b, bf16);
  const int64_t depth = bf16 ? DivideUp(b.rows, 2) : b.rows;
  const Operand columns = OperandOf(b.Transposed(), bf16);
  Words words(depth, b.columns);
  const int64_t grain = DivideUp(kWordsPerTask, depth * kWordsPerLine);
  at::parallel_for(0, DivideUp(b.columns, kWordsPerLine), grain, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin * kWordsPerLine; first < end * kWordsPerLine;
         first += kWordsPerLine) {
      TransposeStrip(columns.data + first * columns.row_stride, columns.row_stride,
                     static_cast<int>(std::min(kWordsPerLine, b.columns - first)), depth,
                     words.data + first, words.stride);
    }
  });
  return words;
}

}  // namespace

Matrix ViewOf(const Tensor& tensor) {
  TORCH_CHECK(tensor.dim() == 2 && (tensor.stride(0) == 1 || tensor.stride(1) == 1));
  return {tensor.const_data_ptr<float>(), tensor.size(0), tensor.size(1), tensor.stride(0),
          tensor.stride(1)};
}

Packed::Packed(const Matrix& b, bool use_bf16)
    : rows(b.rows), columns(b.columns), bf16(use_bf16), words(PackRight(b, bf16).storage) {}

Tensor MatMul(const Matrix& a, const Packed& b, const Tensor& bias, bool relu) {
  TORCH_CHECK(a.columns == b.rows, "cannot multiply ", a.columns, " columns by ", b.rows, " rows");
  const int64_t depth = b.words.size(0);
  const int64_t stride = b.words.size(1);
  const Operand left = OperandOf(a, b.bf16);
  const auto* right = b.words.const_data_ptr<int32_t>();
  std::vector<float> biases;
  if (bias.defined()) {
    biases.resize(stride);
    std::copy_n(bias.const_data_ptr<float>(), b.columns, biases.begin());
  }
  const auto a_rows = Multiples(a.rows, left.row_stride);
  const auto a_columns = Multiples(depth, left.column_stride);
  const auto b_rows = Multiples(depth, stride);
  const auto c_rows = Multiples(a.rows, b.columns);
  Tensor result = at::detail::empty_cpu({a.rows, b.columns}, at::kFloat);
  auto* c = result.data_ptr<float>();

  const int64_t row_blocks =
      RoundUp(DivideUp(a.rows, kBlockRows), a.rows > kBlockRows ? at::get_num_threads() : 1);
  const int64_t blocks = row_blocks * DivideUp(b.columns, kBlockColumns);
  const int64_t grain = DivideUp(kMultipliesPerTask * blocks, a.rows * a.columns * b.columns);
  at::parallel_for(0, blocks, grain, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin; block < end; ++block) {
      const int64_t row = a.rows * (block % row_blocks) / row_blocks;
      const int64_t end_row = a.rows * (block % row_blocks + 1) / row_blocks;
      const int64_t column = block / row_blocks * kBlockColumns;
      Multiply({.operands = b.bf16 ? Operands::kPairs : Operands::kFloats,
                .a = left.data,
                .a_rows = std::span(a_rows).subspan(row, end_row - row),
                .a_columns = a_columns,
                .b = right + column,
                .b_rows = b_rows.data(),
                .columns = static_cast<int>(std::min(kBlockColumns, b.columns - column)),
                .c = c + column,
                .c_rows = c_rows.data() + row,
                .bias = biases.empty() ? nullptr : &biases[column],
                .relu = relu});
    }
  });
  return result;
}

}  // namespace deguv::cpu
