#include "sim/render/texture.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace deguv {
namespace {

constexpr unsigned kLargestSide = 1024;

Image Halve(const Image& image) {
  Image half(image.width / 2, image.height / 2);
  for (int y = 0; y < half.height; ++y) {
    for (int x = 0; x < half.width; ++x) {
      const uint8_t* upper = image.At(2 * x, 2 * y);
      const uint8_t* lower = image.At(2 * x, 2 * y + 1);
      for (int c = 0; c < 3; ++c) {
        half.At(x, y)[c] = (upper[c] + upper[c + 3] + lower[c] + lower[c + 3] + 1 + x % 2) / 4;
      }
    }
  }
  return half;
}

Colour Bilinear(const Image& image, float s, float t, bool repeat) {
  const auto side = static_cast<float>(image.width);
  const float x = s * side - 0.5F;
  const float y = t * side - 0.5F;
  const float left = std::floor(x);
  const float top = std::floor(y);
  const auto texel = [&](float column, float row) -> Colour {
    const auto wrap = [&](float at) {
      const int last = image.width - 1;
      return repeat ? static_cast<int>(at) & last : std::clamp(static_cast<int>(at), 0, last);
    };
    return Eigen::Map<const Eigen::Array<uint8_t, 3, 1>>(image.At(wrap(column), wrap(row)))
        .cast<float>();
  };
  const float right = x - left;
  const float down = y - top;
  return ((texel(left, top) * (1 - right) + texel(left + 1, top) * right) * (1 - down) +
          (texel(left, top + 1) * (1 - right) + texel(left + 1, top + 1) * right) * down) /
         255;
}

}  // namespace

Texture::Texture(const std::vector<Image>& faces) {
  for (const Image& face : faces) {
    const auto longest = static_cast<unsigned>(std::max(face.width, face.height));
    const auto side = static_cast<int>(std::min(kLargestSide, std::bit_floor(longest)));
    auto& pyramid = pyramids_.emplace_back();
    pyramid.push_back(Resize(face, {0, 0, face.width, face.height}, side, side));
    while (pyramid.back().width > 1) pyramid.push_back(Halve(pyramid.back()));
  }
}

Colour Texture::Flat(float s, float t, float footprint) const {
  return Filter(0, s, t, footprint, /*repeat=*/true);
}

Colour Texture::Cube(const Eigen::Vector3f& direction, float footprint) const {
  int axis = 0;
  const float reach = std::max(direction.cwiseAbs().maxCoeff(&axis), 1e-9F);
  const Eigen::Vector3f p = direction / reach;
  const size_t face = 2 * axis + (p[axis] < 0 ? 1 : 0);
  const std::array<float, 6> s = {-p.z(), p.z(), p.x(), p.x(), p.x(), -p.x()};
  const std::array<float, 6> t = {-p.y(), -p.y(), p.z(), -p.z(), -p.y(), -p.y()};
  return Filter(face % pyramids_.size(), (s[face] + 1) / 2, (t[face] + 1) / 2,
                footprint / (2 * reach), /*repeat=*/false);
}

Colour Texture::Filter(size_t face, float s, float t, float footprint, bool repeat) const {
  const std::vector<Image>& pyramid = pyramids_[face];
  const size_t last = pyramid.size() - 1;
  const float texels = std::max(1.0F, footprint * static_cast<float>(pyramid[0].width));
  const float level = std::min(std::log2(texels), static_cast<float>(last));
  const auto finer = static_cast<size_t>(level);
  const float blend = level - static_cast<float>(finer);
  return Bilinear(pyramid[finer], s, t, repeat) * (1 - blend) +
         Bilinear(pyramid[std::min(finer + 1, last)], s, t, repeat) * blend;
}

}  // namespace deguv
