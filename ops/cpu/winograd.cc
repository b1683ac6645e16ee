#include "ops/cpu/winograd.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/cpu/vectorise.h"

namespace deguv::cpu {
namespace {

constexpr int kRows = 4;   // Of a tile's output.
constexpr int kParts = 6;  // Its products, and the rows that it reads.
constexpr int kBandBytes = 192 << 10;

// The paper's G, times kScale. With one division at the end, whole numbers stay exact.
constexpr float kScale = 24;
constexpr std::array<std::array<float, 3>, kParts> kSpread = {
    {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4}, {1, 2, 4}, {1, -2, 4}, {0, 0, 24}}};
constexpr int kBiasedPart = 1;  // It enters every output row once.

// A few tiles of one image, which stay in the cache. Each part is laid out as a plane is, with a
// row for each tile, so that the sweeps' tables apply.
struct Band {
  Band(const Pass& pass, const Plane& outputs)
      : width((pass.source.side + 2 * pass.source.border) * pass.source.channels),
        length(outputs.side * outputs.channels),
        most_tiles(std::max<int>(1, kBandBytes / (sizeof(float) * kParts * (width + length)))),
        input_stride(RoundUp(most_tiles * width, 16)),
        output_stride(RoundUp(outputs.At(most_tiles, 0), 16)) {
    struct alignas(64) Line {
      std::array<float, 16> values;
    };
    thread_local std::vector<Line> scratch;
    const size_t lines = (kParts * (input_stride + output_stride) + length) / 16 + 2;
    scratch.resize(std::max(scratch.size(), lines));
    inputs = scratch.front().values.data();
    results = inputs + kParts * input_stride;
    spare = results + kParts * output_stride;
  }

  ptrdiff_t width, length;  // Of an input row with its border, and of an output row.
  int most_tiles;
  ptrdiff_t input_stride, output_stride;  // From part to part.
  float *inputs, *results, *spare;
};

// The paper's B^T. Rows past the picture's end repeat its last; they cancel, or are thrown away.
void TransformInputs(const Plane& plane, const float* image, int first, int tiles,
                     const Band& band) {
  Vectorised([&, width = band.width, stride = band.input_stride] {
    for (int tile = 0; tile < tiles; ++tile) {
      std::array<const float*, kParts> d{};
      for (int i = 0; i < kParts; ++i)
        d[i] =
            image + std::min(kRows * (first + tile) + i, plane.side + 2 * plane.border - 1) * width;
      float* to = band.inputs + tile * width;
#pragma GCC ivdep
      for (ptrdiff_t i = 0; i < width; ++i) {
        const float d0 = d[0][i], d1 = d[1][i], d2 = d[2][i], d3 = d[3][i], d4 = d[4][i];
        to[5 * stride + i] = 4 * d1 - 5 * d3 + d[5][i];
        to[i] = 4 * d0 - 5 * d2 + d4;
        to[stride + i] = (d4 - 4 * d2) + (d3 - 4 * d1);
        to[2 * stride + i] = (d4 - 4 * d2) - (d3 - 4 * d1);
        to[3 * stride + i] = (d4 - d2) + 2 * (d3 - d1);
        to[4 * stride + i] = (d4 - d2) - 2 * (d3 - d1);
      }
    }
  });
}

// The paper's A^T, and then the ReLU or its derivative.
void TransformResults(const Band& band, const float* m, const std::array<float*, kRows>& to,
                      bool relu, const std::array<const float*, kRows>& gates) {
  const auto transform = [=, length = band.length, stride = band.output_stride](auto gated) {
    const float floor = relu ? 0 : -INFINITY;
#pragma GCC ivdep
    for (ptrdiff_t i = 0; i < length; ++i) {
      const float m1 = m[stride + i], m2 = m[2 * stride + i];
      const float m3 = m[3 * stride + i], m4 = m[4 * stride + i];
      const std::array sums = {m[i] + (m1 + m2) + (m3 + m4), (m1 - m2) + 2 * (m3 - m4),
                               (m1 + m2) + 4 * (m3 + m4),
                               (m1 - m2) + 8 * (m3 - m4) + m[5 * stride + i]};
#pragma GCC unroll 4
      for (int row = 0; row < kRows; ++row) {
        const float value = sums[row] / kScale;
        const float rectified = value < floor ? floor : value;  // Lets NaN through.
        to[row][i] = !gated || gates[row][i] > 0 ? rectified : 0;
      }
    }
  };
  Vectorised(
      [&] { gates[0] != nullptr ? transform(std::true_type()) : transform(std::false_type()); });
}

// The transpose of that.
void TransformGradients(const Band& band, const std::array<const float*, kRows>& g, float* to) {
  Vectorised([=, length = band.length, stride = band.output_stride] {
#pragma GCC ivdep
    for (ptrdiff_t i = 0; i < length; ++i) {
      const float g0 = g[0][i], g1 = g[1][i], g2 = g[2][i], g3 = g[3][i];
      to[i] = g0;
      to[stride + i] = (g0 + g2) + (g1 + g3);
      to[2 * stride + i] = (g0 + g2) - (g1 + g3);
      to[3 * stride + i] = (g0 + 4 * g2) + (2 * g1 + 8 * g3);
      to[4 * stride + i] = (g0 + 4 * g2) - (2 * g1 + 8 * g3);
      to[5 * stride + i] = g3;
    }
  });
}

// The taps of a backward pass come bottom row first.
ptrdiff_t TapRow(const Pass& pass, int from_top) { return pass.backward ? 2 - from_top : from_top; }

ptrdiff_t PartSize(const Sweep& sweep) { return std::ssize(sweep.weight_places) / 3; }

std::span<const int32_t> TopTaps(const Pass& pass, const Sweep& sweep) {
  const size_t count = sweep.taps.size() / 3;
  return std::span(sweep.taps).subspan(TapRow(pass, 0) * count, count);
}

std::span<const int32_t> Runs(const Pass& pass, const Sweep& sweep, int tiles) {
  return std::span(sweep.source_rows).first(sweep.rows_per_image / pass.target.side * tiles);
}

// Transforms the source a band at a time, and calls work(first tile, tiles) for each.
void ForEachBand(const Pass& pass, const Band& band, const float* source, const auto& work) {
  const int all = DivideUp(pass.target.side, kRows);
  for (int first = 0; first < all; first += band.most_tiles) {
    const int tiles = std::min(band.most_tiles, all - first);
    TransformInputs(pass.source, source, first, tiles, band);
    work(first, tiles);
  }
}

}  // namespace

void SpreadWeights(const Pass& pass, const Sweep& sweep, const float* packed, float* spread) {
  const ptrdiff_t size = PartSize(sweep);
  const float* top = packed + TapRow(pass, 0) * size;
  const float* bottom = packed + TapRow(pass, 2) * size;
  for (const auto& [above, level, below] : kSpread) {
    for (ptrdiff_t i = 0; i < size; ++i)
      *spread++ = above * top[i] + level * packed[size + i] + below * bottom[i];
  }
  for (int i = 0; i < sweep.padded_columns; ++i)
    spread[i] = pass.backward ? 0 : kScale * packed[3 * size + i];
}

void GatherGradient(const Sweep& sweep, const float* spread, float* packed) {
  const ptrdiff_t size = PartSize(sweep);
  for (int row = 0; row < 3; ++row) {
    for (ptrdiff_t i = 0; i < size; ++i) {
      float sum = 0;
      for (int part = 0; part < kParts; ++part) sum += kSpread[part][row] * spread[part * size + i];
      *packed++ = sum / kScale;
    }
  }
}

void WinogradConvolve(const Pass& pass, std::span<float* const> weights, const float* source,
                      float* target, bool relu, const float* gate) {
  const Band band(pass, pass.target);
  ForEachBand(pass, band, source, [&](int first, int tiles) {
    for (int part = 0; part < kParts; ++part) {
      for (size_t s = 0; s < pass.sweeps.size(); ++s) {
        const Sweep& sweep = pass.sweeps[s];
        Multiply({.operands = Operands::kFloats,
                  .a = band.inputs + part * band.input_stride,
                  .a_rows = Runs(pass, sweep, tiles),
                  .a_columns = TopTaps(pass, sweep),
                  .b = weights[s] + part * PartSize(sweep),
                  .b_rows = sweep.weight_rows.data(),
                  .columns = sweep.columns,
                  .c = band.results + part * band.output_stride,
                  .c_rows = sweep.target_rows.data(),
                  .bias = part == kBiasedPart ? weights[s] + kParts * PartSize(sweep) : nullptr});
      }
    }
    for (int tile = 0; tile < tiles; ++tile) {
      std::array<float*, kRows> rows{};
      std::array<const float*, kRows> gates{};
      for (int i = 0, y = kRows * (first + tile); i < kRows; ++i, ++y) {
        rows[i] = y < pass.target.side ? target + pass.target.At(y, 0) : band.spare;
        if (gate != nullptr) gates[i] = gate + pass.twin.At(std::min(y, pass.twin.side - 1), 0);
      }
      TransformResults(band, band.results + pass.target.At(tile, 0), rows, relu, gates);
    }
  });
}

void WinogradAddGradient(const Pass& pass, const float* source, const float* twin,
                         std::span<float* const> sums) {
  const Band band(pass, pass.twin);
  std::fill_n(band.spare, band.length, 0);
  ForEachBand(pass, band, source, [&](int first, int tiles) {
    for (int tile = 0; tile < tiles; ++tile) {
      std::array<const float*, kRows> rows{};
      for (int i = 0, y = kRows * (first + tile); i < kRows; ++i, ++y)
        rows[i] = y < pass.twin.side ? twin + pass.twin.At(y, 0) : band.spare;
      TransformGradients(band, rows, band.results + pass.twin.At(tile, 0));
    }
    for (int part = 0; part < kParts; ++part) {
      for (size_t s = 0; s < pass.sweeps.size(); ++s) {
        const Sweep& sweep = pass.sweeps[s];
        Multiply({.operands = Operands::kFloats,
                  .a = band.inputs + part * band.input_stride,
                  .a_rows = TopTaps(pass, sweep),
                  .a_columns = Runs(pass, sweep, tiles),
                  .b = band.results + part * band.output_stride,
                  .b_rows = sweep.twin_rows.data(),
                  .columns = sweep.columns,
                  .c = sums[s] + part * PartSize(sweep),
                  .c_rows = sweep.weight_rows.data(),
                  .accumulate = true});
      }
    }
  });
}

}  // namespace deguv::cpu
