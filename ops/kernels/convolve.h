// Convolutions with few channels, on the tensor cores' 16 x 8 x 16 product in bfloat16.
//
// Gpu::Load<count>(row) reads `count` matrices of 8 x 8, whose rows the warp's lanes name in turn.
// So a window is never copied out: each lane points at its pixel and tap. Of a product, lane l
// holds columns 2 (l % 4) and the next, in rows l / 4 and l / 4 + 8.
#pragma once

#include "ops/kernels/band.h"

namespace deguv::kernels {

inline constexpr int kTile = 16;  // A product's rows, and its depth.
// The groups of output channels that one launch makes, at most.
inline constexpr int kMostGroups = 4;

using Sums = std::array<float, 4>;

// With its bias and ReLU. With the weights turned round, it takes a gradient back through a layer
// and the ReLU before that.
struct Convolve {
  static constexpr int kTilesPerWarp = 2;

  // Shared memory holds the weights, where each chunk is, and the band.
  [[nodiscard]] DEGUV_PORTABLE int even_chunks() const { return (windows.chunks() + 1) / 2 * 2; }
  [[nodiscard]] DEGUV_PORTABLE int places_at() const { return even_chunks() * groups * kGroup; }
  [[nodiscard]] DEGUV_PORTABLE int band_at() const { return places_at() + even_chunks() / 2; }
  [[nodiscard]] int shared_groups() const {
    return band_at() + windows.band.groups.value * windows.band.plane;
  }

  template <typename Gpu, int Groups>
  DEGUV_PORTABLE void Run() const {
    LoadWeights<Gpu, Groups>();
    const int lane = Gpu::Thread() % kLanes;
    const int first_channel = first_group * kGroup + lane % 4 * 2 * Groups;
    std::array<float, size_t{2} * Groups> biases{};
    for (int c = 0; c < 2 * Groups; ++c) {
      if (bias != nullptr && first_channel + c < results.channels)
        biases[c] = bias[first_channel + c];
    }
    windows.ForBands<Gpu>(Gpu::Shared() + band_at(), [&](const Windows::Part& part) {
      Gpu::Wait();
      constexpr int kRows = kTilesPerWarp * kTile;
      const int pixels = part.rows * results.size;
      for (int first = Gpu::Thread() / kLanes * kRows; first < pixels; first += kWarps * kRows) {
        const auto sums = Multiply<Gpu, Groups>(first, pixels);
        for (int half = 0; half < 2 * kTilesPerWarp; ++half) {
          auto values = biases;
          for (int c = 0; c < 2 * Groups; ++c)
            values[c] += sums[half / 2][c / 2][half % 2 * 2 + c % 2];
          if (const int pixel = first + half * kGroup + lane / 4; pixel < pixels)
            Store(values, part.picture, part.first_row * results.size + pixel, first_channel);
        }
      }
    });
  }

  // The output channels are dealt so that each lane's share of a pixel is one run of them.
  template <typename Gpu, int Groups>
  DEGUV_PORTABLE void LoadWeights() const {
    const Band& band = windows.band;
    for (int i = Gpu::Thread(); i < places_at(); i += kTeamSize) {
      const int chunk = i / (Groups * kGroup);
      const int output =
          first_group * kGroup + i % kGroup / 2 * 2 * Groups + i / kGroup % Groups * 2 + i % 2;
      const int tap = band.groups.Divide(chunk);
      const int first = (chunk - tap * band.groups.value) * kGroup;
      const bool exists = chunk < windows.chunks() && output < results.channels;
      Group row;
      for (int c = 0; c < kGroup; ++c) {
        const int at = tap * tap_stride + (first + c) * input_stride + output * output_stride;
        row.channels[c] = exists && first + c < band.maps.channels ? weights[at] : 0;
      }
      Gpu::Shared()[i] = row;
    }
    auto* places = reinterpret_cast<int*>(Gpu::Shared() + places_at());
    for (int chunk = Gpu::Thread(); chunk < even_chunks(); chunk += kTeamSize)
      places[chunk] = windows.OfChunk(Min(chunk, windows.chunks() - 1));
  }

  template <typename Gpu, int Groups>
  [[nodiscard]] DEGUV_PORTABLE auto Multiply(int first, int pixels) const {
    const int lane = Gpu::Thread() % kLanes;
    std::array<const Group*, kTilesPerWarp> corners{};
    for (int tile = 0; tile < kTilesPerWarp; ++tile) {
      const int pixel = Min(first + tile * kTile + lane % kTile, pixels - 1);
      corners[tile] = Gpu::Shared() + band_at() + windows.OfPixel(pixel);
    }
    const int* places = reinterpret_cast<const int*>(Gpu::Shared() + places_at()) + lane / kTile;
    const Group* rows = Gpu::Shared() + lane / kGroup % 2 * Groups * kGroup + lane % kGroup;
    std::array<std::array<Sums, Groups>, kTilesPerWarp> sums{};
    for (int chunk = 0; chunk < windows.chunks(); chunk += 2) {
      std::array<std::array<uint32_t, 4>, kTilesPerWarp> left{};
      const int place = places[chunk];
      for (int tile = 0; tile < kTilesPerWarp; ++tile)
        left[tile] = Gpu::template Load<4, false>(corners[tile] + place);
      for (int group = 0; group < Groups; ++group) {
        const auto right = Gpu::template Load<2, false>(rows + (chunk * Groups + group) * kGroup);
        for (int tile = 0; tile < kTilesPerWarp; ++tile)
          Gpu::MultiplyAdd(left[tile], right, sums[tile][group]);
      }
    }
    return sums;
  }

  template <size_t Count>
  DEGUV_PORTABLE void Store(std::array<float, Count> values, int picture, int pixel,
                            int first_channel) const {
    constexpr int kCount = Count;
    for (float& value : values) value = relu && value < 0 ? 0 : value;
    if (results.packed == nullptr) {
      float* to = results.PlainAt(picture, pixel);
      for (int c = 0; c < kCount; ++c) {
        if (first_channel + c < results.channels)
          to[(first_channel + c) * results.channel_stride] = values[c];
      }
      return;
    }
    // Aligned to the largest power of two that divides its size, so that it moves in few pieces.
    struct alignas(2 * (kCount & -kCount)) Share {
      std::array<c10::BFloat16, Count> channels;
    };
    const auto share_of = [&](Group* maps) {
      return reinterpret_cast<Share*>(
          reinterpret_cast<c10::BFloat16*>(maps + results.PackedAt(picture, pixel)) +
          first_channel);
    };
    if (gates != nullptr) {
      const Share gate = *share_of(gates);
      for (int c = 0; c < kCount; ++c) values[c] = gate.channels[c] > 0.0F ? values[c] : 0;
    }
    Share share;
    for (int c = 0; c < kCount; ++c) share.channels[c] = values[c];
    *share_of(results.packed) = share;
  }

  Windows windows;
  const float* weights;
  int tap_stride, input_stride, output_stride;
  const float* bias;  // May be null.
  bool relu;
  Group* gates;  // Null, or shaped as packed results: these are zero where it is not positive.
  Maps results;
  int first_group, groups;  // Of the results.
};

// The gradients of a layer's weights and bias, summed over each block's bands. The pixels are the
// product's depth. A tile's rows are two chunks, and a last chunk of ones stands for the bias.
struct Correlate {
  static constexpr int kTilesPerWarp = 3;
  static constexpr int kMostChunks = 2 * kTilesPerWarp * kWarps;

  // Shared memory holds a group of zeros, one of ones, and the two bands.
  enum : uint8_t { kZeros, kOnes, kBands };
  [[nodiscard]] DEGUV_PORTABLE int above_at() const {
    return kBands + windows.band.groups.value * windows.band.plane;
  }
  [[nodiscard]] int shared_groups() const { return above_at() + groups * above.plane; }

  template <typename Gpu, int Groups>
  DEGUV_PORTABLE void Run() const {
    Group* shared = Gpu::Shared();
    if (Gpu::Thread() < kBands)
      for (auto& channel : shared[Gpu::Thread()].channels) channel = Gpu::Thread() == kOnes ? 1 : 0;
    const int lane = Gpu::Thread() % kLanes;
    const int chunks = Min(kMostChunks, windows.chunks() + 1 - first_chunk);
    const int each = (chunks + 2 * kWarps - 1) / (2 * kWarps) * 2;
    const int first = first_chunk + Gpu::Thread() / kLanes * each;
    const int tiles = (Min(each, first_chunk + chunks - first) + 1) / 2;
    std::array<int, kTilesPerWarp> places{};
    for (int tile = 0; tile < kTilesPerWarp; ++tile) {
      const int chunk = first + 2 * tile + lane / kGroup % 2;
      places[tile] = chunk < windows.chunks() ? kBands + windows.OfChunk(chunk) : kOnes;
    }

    std::array<std::array<Sums, Groups>, kTilesPerWarp> sums{};
    windows.ForBands<Gpu>(shared + kBands, [&](const Windows::Part& part) {
      above.Load<Gpu>(part.picture, part.first_row, part.rows, shared + above_at());
      Gpu::Wait();
      const int pixels = tiles > 0 ? part.rows * windows.size.value : 0;
      for (int step = 0; step < pixels; step += kTile) {
        const int pixel = step + lane % kTile;
        std::array<std::array<uint32_t, 2>, Groups> right{};
        for (int group = 0; group < Groups; ++group) {
          right[group] = Gpu::template Load<2, true>(
              shared + (pixel < pixels ? above_at() + group * above.plane + pixel : kZeros));
        }
        const int corner =
            windows.OfPixel(Min(step + lane / kTile * kGroup + lane % kGroup, pixels - 1));
        for (int tile = 0; tile < kTilesPerWarp; ++tile) {
          if (tile >= tiles) continue;
          const auto left = Gpu::template Load<4, true>(shared + places[tile] +
                                                        (places[tile] == kOnes ? 0 : corner));
          for (int group = 0; group < Groups; ++group)
            Gpu::MultiplyAdd(left, right[group], sums[tile][group]);
        }
      }
    });

    for (int half = 0; half < 2 * kTilesPerWarp; ++half) {
      float* row = half < 2 * tiles ? RowOf(Gpu::Block(), first + half, lane / 4) : nullptr;
      for (int c = 0; c < 2 * Groups; ++c) {
        const int output = (above.first_group + c / 2) * kGroup + lane % 4 * 2 + c % 2;
        if (row != nullptr && output < above.maps.channels)
          row[output] = sums[half / 2][c / 2][half % 2 * 2 + c % 2];
      }
    }
  }

  // Null for padding.
  [[nodiscard]] DEGUV_PORTABLE float* RowOf(int block, int chunk, int channel) const {
    const Band& band = windows.band;
    const int tap = band.groups.Divide(chunk);
    const int input = (chunk - tap * band.groups.value) * kGroup + channel;
    const int weight_rows = windows.kernel * windows.kernel * band.maps.channels;
    const int row = tap * band.maps.channels + input;
    if (input >= band.maps.channels || row > weight_rows) return nullptr;
    return totals + (int64_t{block} * (weight_rows + 1) + row) * above.maps.channels;
  }

  Windows windows;
  Band above;     // The gradient of the layer's results.
  float* totals;  // [blocks, taps x inputs + 1, outputs]; the last row is the bias's.
  int first_chunk;
  int groups;  // Of the outputs, from `above`'s first.
};

// Calls work.operator()<groups>().
void WithGroups(int groups, const auto& work) {
  if (groups == 1) work.template operator()<1>();
  if (groups == 2) work.template operator()<2>();
  if (groups == 3) work.template operator()<3>();
  if (groups == kMostGroups) work.template operator()<kMostGroups>();
}

// What runs these kernels.
class TensorCores {
 public:
  // Three blocks share a multiprocessor of an H100, so that one loads while another multiplies.
  static constexpr int kBlocksPerProcessor = 3;
  static constexpr int kSharedGroups = (72 << 10) / sizeof(Group);

  virtual ~TensorCores() = default;
  [[nodiscard]] virtual int processors() const = 0;
  virtual void Launch(const Convolve& kernel, int blocks) const = 0;
  virtual void Launch(const Correlate& kernel, int blocks) const = 0;
};

// The current GPU's, from Ampere on. Defined in cuda/convolve.cu.
const TensorCores& CudaTensorCores();

}  // namespace deguv::kernels
