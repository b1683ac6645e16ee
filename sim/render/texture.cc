#include "sim/render/texture.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace deguv {
namespace {

constexpr unsigned kLargestSide = 1024;
constexpr uint64_t kChannels = 0x00ff00ff00ff;
constexpr uint64_t kOnes = 0x000100010001;

// Gives each channel 16 bits, so that one multiplication weighs all three: red, blue, green.
uint64_t Spread(uint32_t texel) { return (texel | uint64_t{texel} << 24) & kChannels; }

// `share` is that of b, in 256ths.
uint64_t Mix(uint64_t a, uint64_t b, uint64_t share) {
  return (a * (256 - share) + b * share + 128 * kOnes) >> 8 & kChannels;
}

std::vector<uint32_t> Halve(const std::vector<uint32_t>& texels, size_t side) {
  std::vector<uint32_t> half;
  half.reserve(texels.size() / 4);
  for (size_t y = 0; y < side; y += 2) {
    for (size_t x = 0; x < side; x += 2) {
      const uint32_t* at = &texels[y * side + x];
      const uint64_t sum = Spread(at[0]) + Spread(at[1]) + Spread(at[side]) + Spread(at[side + 1]);
      const uint64_t mean = (sum + (1 + x / 2 % 2) * kOnes) >> 2 & kChannels;
      half.push_back(static_cast<uint32_t>(mean | mean >> 24) & 0xffffff);
    }
  }
  return half;
}

template <bool Repeats>
uint64_t Bilinear(const std::vector<uint32_t>& texels, int doublings, float s, float t) {
  const auto scale = static_cast<float>(256 << doublings);
  const int64_t x = static_cast<int64_t>(s * scale) - 128;  // In 256ths of a texel.
  const int64_t y = static_cast<int64_t>(t * scale) - 128;
  const int64_t last = (1 << doublings) - 1;
  const auto wrap = [&](int64_t at) {
    return Repeats ? at & last : std::clamp<int64_t>(at, 0, last);
  };
  const auto row = [&](int64_t at) {
    const uint32_t* start = &texels[wrap(at) << doublings];
    return Mix(Spread(start[wrap(x >> 8)]), Spread(start[wrap((x >> 8) + 1)]), x & 255);
  };
  return Mix(row(y >> 8), row((y >> 8) + 1), y & 255);
}

}  // namespace

Texture::Texture(const std::vector<Image>& faces) {
  const auto longest = static_cast<unsigned>(std::max(faces[0].width, faces[0].height));
  const auto side = static_cast<int>(std::min(kLargestSide, std::bit_floor(longest)));
  doublings_ = std::countr_zero(static_cast<unsigned>(side));
  for (const Image& face : faces) {
    const Image square = Resize(face, {0, 0, face.width, face.height}, side, side);
    Level finest(square.rgb.size() / 3);
    for (size_t i = 0; i < finest.size(); ++i)
      finest[i] = square.rgb[3 * i] | square.rgb[3 * i + 1] << 8 | square.rgb[3 * i + 2] << 16;
    auto& pyramid = pyramids_.emplace_back();
    pyramid.push_back(std::move(finest));
    for (int wide = side; wide > 1; wide /= 2) pyramid.push_back(Halve(pyramid.back(), wide));
  }
}

template <bool Repeats>
Colour Texture::Filter(size_t face, float s, float t, float footprint) const {
  // A float's exponent and leading digits are nearly its logarithm, here in 256ths.
  const float texels = std::max(1.0F, footprint * static_cast<float>(1 << doublings_));
  const int level = std::min((std::bit_cast<int>(texels) >> 15) - (127 << 8), doublings_ << 8);
  const auto sample = [&](int at) {
    return Bilinear<Repeats>(pyramids_[face][at], doublings_ - at, s, t);
  };
  uint64_t mixed = sample(level >> 8);
  if ((level & 255) != 0) mixed = Mix(mixed, sample((level >> 8) + 1), level & 255);
  const auto channel = [&](int shift) {
    return static_cast<int>(mixed >> shift & 255) * (1.0F / 255);
  };
  return {channel(0), channel(32), channel(16)};
}

Colour Texture::Flat(float s, float t, float footprint) const {
  return Filter<true>(0, s, t, footprint);
}

[[gnu::flatten]] Colour Texture::Cube(const Eigen::Vector3f& direction, float footprint) const {
  const auto on = [&](size_t face, float reach, float s, float t) {
    const float scale = 0.5F / std::max(reach, 1e-9F);
    return Filter<false>(face < pyramids_.size() ? face : 0, s * scale + 0.5F, t * scale + 0.5F,
                         footprint * scale);
  };
  const float x = direction.x();
  const float y = direction.y();
  const float z = direction.z();
  if (std::abs(x) >= std::max(std::abs(y), std::abs(z)))
    return x < 0 ? on(1, -x, z, -y) : on(0, x, -z, -y);
  if (std::abs(y) >= std::abs(z)) return y < 0 ? on(3, -y, x, -z) : on(2, y, x, z);
  return z < 0 ? on(5, -z, -x, -y) : on(4, z, x, -y);
}

}  // namespace deguv
