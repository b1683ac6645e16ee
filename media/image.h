// Colour images in memory.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace deguv {

struct Image {
  Image() = default;
  Image(int columns, int rows)
      : width(columns), height(rows), rgb(static_cast<size_t>(columns) * rows * 3) {}

  uint8_t* At(int x, int y) { return &rgb[(static_cast<size_t>(y) * width + x) * 3]; }
  [[nodiscard]] const uint8_t* At(int x, int y) const {
    return &rgb[(static_cast<size_t>(y) * width + x) * 3];
  }

  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgb;  // [height, width, 3], rows from the top.
};

struct Rectangle {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

// Resamples `region` of the image, filtering so that detail does not alias.
Image Resize(const Image& image, const Rectangle& region, int width, int height);

// Draws `image` with its corner at (x, y), each pixel `zoom` times as wide. It must fit.
void Paste(const Image& image, int x, int y, int zoom, Image& canvas);

// Converts from and to [3, size, size].
Image FromPlanes(std::span<const uint8_t> planes, int size);
void ToPlanes(const Image& image, std::span<uint8_t> planes);

// Depth in millimetres as grey: light nearer than the `typical` metres, and black where unknown.
Image FromDepth(std::span<const uint16_t> depth, int size, double typical);

}  // namespace deguv
