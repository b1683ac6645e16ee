// Batches of stacked pictures.
#pragma once

#include "common/config.h"
#include "ops/torch.h"

namespace deguv {

// What a policy reads, for B samples of F pictures each, oldest first.
struct Observation {
  Tensor colour;  // uint8 [B, F, 3, H, W].
  Tensor depth;   // [B, F, H, W]: unsigned millimetres, held as int16.
  Tensor state;   // fp32 [B, S]; S may be 0.
};

// Copies store[slots], for a store of [N, ..., H, W] and int64 slots of [B, F]. Each sample moves
// by up to `shift` pixels, repeating its edges, as its two uniform draws (rows, columns) say.
Tensor GatherAndShift(const Tensor& store, const Tensor& slots, const Tensor& draws, int shift);

// Cuts a square out of each of [N, ..., H, W]. `corners` is int64 [N, 2]: row and column.
Tensor Crop(const Tensor& pictures, const Tensor& corners, int64_t size);

// From bytes to fp32 between 0 and 1.
Tensor UnitColour(const Tensor& colour);

// Repeats planes [B, F, H, W] for each stream of views, which have so many rows in all.
Tensor PerStream(const Tensor& planes, int64_t rows);

// Depth as the networks take it, in fp32: see the keys depth_encoding to depth_limit.
Tensor EncodeDepth(const Tensor& depth, const Config& config);

}  // namespace deguv
