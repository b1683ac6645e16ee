#include "media/image.h"

#include <algorithm>
#include <tuple>

#include "media/libav.h"

namespace deguv {

Image Resize(const Image& image, const Rectangle& region, int width, int height) {
  if (std::tuple(region.width, region.height, width, height) ==
      std::tuple(image.width, image.height, image.width, image.height))
    return image;
  const auto source = libav::ToFrame(image, region);
  return libav::ToImage(*libav::Convert(*source, AV_PIX_FMT_RGB24, width, height));
}

void Paste(const Image& image, int x, int y, int zoom, Image& canvas) {
  for (int row = 0; row < image.height * zoom; ++row) {
    for (int column = 0; column < image.width * zoom; ++column) {
      std::copy_n(image.At(column / zoom, row / zoom), 3, canvas.At(x + column, y + row));
    }
  }
}

Image FromPlanes(std::span<const uint8_t> planes, int size) {
  Image image(size, size);
  const size_t pixels = planes.size() / 3;
  for (size_t i = 0; i < planes.size(); ++i) image.rgb[i] = planes[i % 3 * pixels + i / 3];
  return image;
}

Image FromDepth(std::span<const uint16_t> depth, int size, double typical) {
  Image image(size, size);
  for (size_t i = 0; i < depth.size(); ++i) {
    if (depth[i] > 0)
      std::fill_n(&image.rgb[3 * i], 3, 255 * std::min(1.0, 600 * typical / depth[i]));
  }
  return image;
}

void ToPlanes(const Image& image, std::span<uint8_t> planes) {
  const size_t pixels = planes.size() / 3;
  for (size_t i = 0; i < planes.size(); ++i) planes[i % 3 * pixels + i / 3] = image.rgb[i];
}

}  // namespace deguv
