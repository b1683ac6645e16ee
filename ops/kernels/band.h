// How the tensor-core kernels of convolve.h bring pictures into a block's shared memory.
//
// These kernels are written for one GPU thread, in terms of a type `Gpu`: cuda/convolve.cu has the
// real one, and the tests have one that emulates it.
#pragma once

#include <c10/util/BFloat16.h>

#include <array>

#include "ops/kernels/portable.h"

namespace deguv::kernels {

inline constexpr int kLanes = 32;
inline constexpr int kWarps = kTeamSize / kLanes;
inline constexpr int kGroup = 8;

// Eight channels of a pixel: what a thread moves at once, and one row of a tensor core's operand.
struct alignas(16) Group {
  std::array<c10::BFloat16, kGroup> channels;
};

// A GPU has no instruction that divides. This is exact while the product of the two is below 2^31.
struct Divisor {
  explicit Divisor(int by) : value(by), inverse((1U << 31) / by + 1) {}

  [[nodiscard]] DEGUV_PORTABLE int Divide(int number) const {
    return static_cast<int>(uint64_t{2U * number} * inverse >> 32);
  }

  int value;
  uint32_t inverse;
};

// Square pictures in the GPU's memory. Between layers they are `packed`: channels last, padded to
// whole groups. At either end of a stack they are `plain`, with the strides given.
struct Maps {
  [[nodiscard]] DEGUV_PORTABLE int groups() const { return (channels + kGroup - 1) / kGroup; }
  [[nodiscard]] DEGUV_PORTABLE int64_t PackedAt(int picture, int pixel) const {
    return (int64_t{picture} * size * size + pixel) * groups();
  }
  [[nodiscard]] DEGUV_PORTABLE float* PlainAt(int picture, int pixel) const {
    return plain + int64_t{picture} * size * size * channels + pixel * pixel_stride;
  }

  Group* packed;
  float* plain;
  int size, channels;
  int pixel_stride, channel_stride;
};

// Some whole rows of a picture, with zeros around them and `spacing - 1` between any two pixels.
// In shared memory each group of channels has a plane of its own, so that neighbouring pixels lie
// in different banks.
struct Band {
  template <typename Gpu>
  DEGUV_PORTABLE void Load(int picture, int first_row, int rows, Group* planes) const {
    for (int i = Gpu::Thread(); i < rows * width.value * groups.value; i += kTeamSize) {
      const int place = groups.Divide(i);
      const int group = i - place * groups.value;
      const int row = width.Divide(place);
      const int y = Source(first_row + row);
      const int x = Source(place - row * width.value);
      Group* to = planes + group * plane + place;
      if (y < 0 || x < 0) {
        *to = Group{};
      } else if (maps.packed != nullptr) {
        Gpu::Copy(to,
                  maps.packed + maps.PackedAt(picture, y * maps.size + x) + first_group + group);
      } else {
        *to = Pack(maps.PlainAt(picture, y * maps.size + x), (first_group + group) * kGroup);
      }
    }
  }

  // The picture's row or column there, or -1.
  [[nodiscard]] DEGUV_PORTABLE int Source(int position) const {
    const int inside = position - padding;
    const int source = spacing.Divide(Max(inside, 0));
    return source * spacing.value == inside && source < maps.size ? source : -1;
  }

  [[nodiscard]] DEGUV_PORTABLE Group Pack(const float* pixel, int first) const {
    Group group;
    for (int c = 0; c < kGroup; ++c)
      group.channels[c] = first + c < maps.channels ? pixel[(first + c) * maps.channel_stride] : 0;
    return group;
  }

  Maps maps;
  int first_group;
  Divisor groups, width, spacing;
  int padding;
  int plane;  // Groups from one plane to the next.
};

// A square window slid over pictures, one band of its results at a time. As a matrix, a row is a
// result's pixel, and the columns come in chunks: a group of channels at one tap of the window.
struct Windows {
  struct Part {
    int picture, first_row, rows;
  };

  [[nodiscard]] DEGUV_PORTABLE int chunks() const { return kernel * kernel * band.groups.value; }

  // A chunk's place in shared memory is the sum of these two.
  [[nodiscard]] DEGUV_PORTABLE int OfChunk(int chunk) const {
    const int tap = band.groups.Divide(chunk);
    const int group = chunk - tap * band.groups.value;
    return group * band.plane + tap / kernel * band.width.value + tap % kernel;
  }
  [[nodiscard]] DEGUV_PORTABLE int OfPixel(int pixel) const {
    const int row = size.Divide(pixel);
    return (pixel + row * (band.width.value - size.value)) * stride;
  }

  // Loads each of this block's bands into `planes`, and calls work(part), which must wait for that.
  template <typename Gpu>
  DEGUV_PORTABLE void ForBands(Group* planes, const auto& work) const {
    for (int item = Gpu::Block(); item < pictures * bands; item += Gpu::Blocks()) {
      const int first_row = item % bands * band_rows;
      const Part part{item / bands, first_row, Min(band_rows, size.value - first_row)};
      band.Load<Gpu>(part.picture, first_row * stride, (part.rows - 1) * stride + kernel, planes);
      work(part);
      Gpu::Wait();
    }
  }

  Band band;
  int kernel, stride;
  Divisor size;  // The results' side.
  int pictures, bands, band_rows;
};

}  // namespace deguv::kernels
