// Dense matrix products on the CPU.
#pragma once

#include "ops/torch.h"

namespace deguv::cpu {

// A view of fp32 numbers, with one of its strides 1.
struct Matrix {
  [[nodiscard]] Matrix Transposed() const {
    return {data, columns, rows, column_stride, row_stride};
  }

  const float* data;
  int64_t rows, columns, row_stride, column_stride;
};

// The tensor must be a matrix with one of its strides 1, and outlive the view.
Matrix ViewOf(const Tensor& tensor);

// The right-hand side of a product, copied into the order in which it is read.
struct Packed {
  Packed(const Matrix& b, bool use_bf16);

  int64_t rows, columns;
  bool bf16;
  Tensor words;
};

// a b + bias, if there is one, through ReLU if asked.
Tensor MatMul(const Matrix& a, const Packed& b, const Tensor& bias = {}, bool relu = false);

}  // namespace deguv::cpu
