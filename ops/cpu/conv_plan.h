// Lays a stack of convolutions out as matrix products.
//
// A row of a product is a run of neighbouring pixels, and its columns are all their channels.
// Longer runs fill the vectors when channels are few, at the price of zeros among the weights;
// the plan picks the cheapest length. The same tables give the weight gradient, with A transposed.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/conv_layer.h"

namespace deguv::cpu {

// One image in memory: channels last, inside a border of zeros.
struct Plane {
  [[nodiscard]] int At(int y, int x) const {
    return ((y + border) * (side + 2 * border) + x + border) * channels;
  }

  int side, channels, border;
  int size;  // Elements from one image to the next. Any beyond the border are zero too.
};

// One product, over all images of a micro-batch. Offsets count elements.
struct Sweep {
  int rows_per_image = 0;
  int columns = 0;
  int padded_columns = 0;  // A whole number of vectors.

  // Where each row lies in the source, in the target, and in the target's twin: its gradient on
  // the way forward, its activation on the way back.
  std::vector<int32_t> source_rows, target_rows, twin_rows;
  std::vector<int32_t> taps;           // What a row reads, from its place in the source.
  std::vector<int32_t> tap_words;      // The first of each pair of those; all of them in fp32.
  std::vector<int32_t> weight_rows;    // Multiples of padded_columns, one for each tap.
  std::vector<int32_t> weight_places;  // [taps, padded_columns] in the weight; -1 for a zero.
};

// A layer in one direction: forward, or from its output's gradient to its input's.
struct Pass {
  bool backward = false;
  Plane source, target, twin;
  std::vector<Sweep> sweeps;
  bool winograd = false;  // See winograd.h.
};

struct LayerPlan {
  Plane input;
  Plane output_gradient;
  Pass forward, backward;
};

struct ConvPlan {
  ConvPlan(const ConvShape& shape, bool use_bf16);

  // Where the layer's input gradient goes.
  [[nodiscard]] const Plane& InputGradient(size_t layer) const {
    return layer == 0 ? input_gradient : layers[layer - 1].output_gradient;
  }

  bool bf16, final_relu;
  int micro_batch;  // Images whose activations fit the cache together. Even.
  Plane input_gradient, output;
  std::vector<LayerPlan> layers;
};

// Planes hold a multiple of this many pixels, so that channels can be summed in whole vectors.
inline constexpr int kPixelsPerStripe = 16;

}  // namespace deguv::cpu
