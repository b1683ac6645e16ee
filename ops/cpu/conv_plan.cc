#include "ops/cpu/conv_plan.h"

#include <algorithm>
#include <climits>
#include <optional>

#include "ops/cpu/vectorise.h"

namespace deguv::cpu {
namespace {

constexpr int kCacheBytes = 384 << 10;
constexpr int kLargestMicroBatch = 16;
constexpr int kLongestRun = 32;
constexpr int kWinogradChannels = 8;  // With fewer, the transforms cost more than they save.
constexpr int kStoreCost = 4;         // In multiplications.

// One spare pixel lets an odd run of taps be read in pairs.
Plane PaddedPlane(int side, int channels, int border) {
  const int pixels = (side + 2 * border) * (side + 2 * border) + 1;
  return {side, channels, border, RoundUp(pixels, kPixelsPerStripe) * channels};
}

// Which pixels and weights meet in a pass.
struct Geometry : Pass {
  // The source coordinate that a target coordinate reads through a tap, if any.
  [[nodiscard]] std::optional<int> Reads(int target_at, int tap) const {
    if (!backward) return target_at * layer.stride + tap - layer.padding;
    const int strided = target_at + layer.padding - tap;
    if (strided % layer.stride != 0) return std::nullopt;
    return strided / layer.stride;
  }
  // Target coordinates that differ by a multiple of this use the same taps.
  [[nodiscard]] int period() const { return backward ? layer.stride : 1; }
  [[nodiscard]] int SourceShift(int target_shift) const {
    return backward ? target_shift / layer.stride : target_shift * layer.stride;
  }
  [[nodiscard]] int WeightPlace(int tap_y, int tap_x, int source_channel,
                                int target_channel) const {
    const int input = backward ? target_channel : source_channel;
    const int output = backward ? source_channel : target_channel;
    return ((tap_y * layer.kernel + tap_x) * layer.inputs + input) * layer.outputs + output;
  }
  // The first source column that a run of pixels from x = 0 reads, and how many.
  [[nodiscard]] std::pair<int, int> Span(int run) const {
    int first = INT_MAX;
    int last = INT_MIN;
    for (int x = 0; x < run; ++x) {
      for (int tap = 0; tap < layer.kernel; ++tap) {
        if (const auto at = Reads(x, tap)) {
          first = std::min(first, *at);
          last = std::max(last, *at);
        }
      }
    }
    return first > last ? std::pair(0, 0) : std::pair(first, last - first + 1);
  }

  ConvLayer layer;
  int images;
  int per_word;
};

int ChooseRun(const Geometry& pass) {
  const auto cost = [&](int run) {
    const int vectors = DivideUp(run * pass.target.channels, VectorLanes());
    const int words = DivideUp(pass.layer.kernel, pass.period()) *
                      DivideUp(pass.Span(run).second * pass.source.channels, pass.per_word);
    // A single vector needs a load for every multiplication, which slows it.
    return (vectors == 1 ? 1.25 : vectors) * (words + kStoreCost);
  };
  const int side = pass.target.side;
  const auto row_cost = [&](int run) {
    const int whole_runs = side / run;
    return whole_runs * cost(run) + (side % run == 0 ? 0 : cost(side % run));
  };
  int best = pass.period();
  for (int run = best; run <= kLongestRun; run += pass.period()) {
    if (row_cost(run) < row_cost(best)) best = run;
  }
  return best;
}

// The runs of `run` pixels that start at begin_x, begin_x + run, ... below end_x, in the target's
// rows `phase`, phase + period, ...
Sweep MakeSweep(const Geometry& pass, int phase, int run, int begin_x, int end_x) {
  const Plane& source = pass.source;
  Sweep sweep{.columns = run * pass.target.channels};
  sweep.padded_columns = RoundUp(sweep.columns, VectorLanes());
  for (int image = 0; image < pass.images; ++image) {
    for (int y = phase; y < pass.target.side; y += pass.period()) {
      for (int x = begin_x; x < end_x; x += run) {
        sweep.source_rows.push_back(image * source.size +
                                    source.At(pass.SourceShift(y - phase), pass.SourceShift(x)));
        sweep.target_rows.push_back(image * pass.target.size + pass.target.At(y, x));
        sweep.twin_rows.push_back(image * pass.twin.size + pass.twin.At(y, x));
      }
    }
  }
  sweep.rows_per_image = static_cast<int>(sweep.source_rows.size()) / pass.images;

  const auto [first_x, span] = pass.Span(run);
  for (int tap_y = 0; tap_y < pass.layer.kernel; ++tap_y) {
    const auto y = pass.Reads(phase, tap_y);
    if (!y) continue;
    const size_t first_tap = sweep.taps.size();
    for (int i = 0; i < RoundUp(span * source.channels, pass.per_word); ++i) {
      sweep.weight_rows.push_back(static_cast<int>(sweep.taps.size()) * sweep.padded_columns);
      sweep.taps.push_back(source.At(*y, first_x) - source.At(0, 0) + i);
      if (i % pass.per_word == 0) sweep.tap_words.push_back(sweep.taps.back());
    }
    sweep.weight_places.resize(sweep.taps.size() * sweep.padded_columns, -1);
    for (int column = 0; column < sweep.columns; ++column) {
      for (int tap_x = 0; tap_x < pass.layer.kernel; ++tap_x) {
        const auto x = pass.Reads(column / pass.target.channels, tap_x);
        for (int channel = 0; x && channel < source.channels; ++channel) {
          const int in_row = (*x - first_x) * source.channels + channel;
          sweep.weight_places[sweep.weight_rows[first_tap + in_row] + column] =
              pass.WeightPlace(tap_y, tap_x, channel, column % pass.target.channels);
        }
      }
    }
  }
  return sweep;
}

Pass MakePass(const Geometry& pass) {
  const int side = pass.target.side;
  const int run = ChooseRun(pass);
  const int whole = side / run * run;
  Pass planned = pass;
  std::vector<Sweep>& sweeps = planned.sweeps;
  for (int phase = 0; phase < std::min(side, pass.period()); ++phase) {
    if (whole > 0) sweeps.push_back(MakeSweep(pass, phase, run, 0, whole));
    if (whole < side) sweeps.push_back(MakeSweep(pass, phase, side - whole, whole, side));
  }
  planned.winograd = pass.per_word == 1 && pass.layer.kernel == 3 && pass.layer.stride == 1 &&
                     pass.source.channels >= kWinogradChannels;
  return planned;
}

}  // namespace

ConvPlan::ConvPlan(const ConvShape& shape, bool use_bf16)
    : bf16(use_bf16), final_relu(shape.final_relu) {
  const int per_word = bf16 ? 2 : 1;
  int side = shape.image_size;
  int64_t bytes_per_image = 0;
  for (const ConvLayer& layer : shape.layers) {
    const int next = layer.OutputSize(side);
    // Wide enough for every place that the input's gradient reads.
    const int border = std::max({0, (layer.kernel - 1 - layer.padding) / layer.stride,
                                 (side - 1 + layer.padding) / layer.stride - (next - 1)});
    layers.push_back({.input = PaddedPlane(side, layer.inputs, layer.padding),
                      .output_gradient = PaddedPlane(next, layer.outputs, border)});
    bytes_per_image +=
        int64_t{4} / per_word * (layers.back().input.size + layers.back().output_gradient.size);
    side = next;
  }
  micro_batch = 2 * static_cast<int>(std::clamp<int64_t>(kCacheBytes / bytes_per_image / 2, 1,
                                                         kLargestMicroBatch / 2));
  const auto bare = [](int length, int channels) {
    return Plane{length, channels, 0, length * length * channels};
  };
  input_gradient = bare(shape.image_size, shape.layers.front().inputs);
  output = bare(side, shape.layers.back().outputs);

  for (size_t i = 0; i < layers.size(); ++i) {
    LayerPlan& plan = layers[i];
    const Plane& next = i + 1 < layers.size() ? layers[i + 1].input : output;
    plan.forward = MakePass(
        {{false, plan.input, next, plan.output_gradient}, shape.layers[i], micro_batch, per_word});
    plan.backward = MakePass({{true, plan.output_gradient, InputGradient(i), plan.input},
                              shape.layers[i],
                              micro_batch,
                              per_word});
  }
}

}  // namespace deguv::cpu
