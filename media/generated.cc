#include "media/generated.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "common/random.h"

namespace deguv {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

uint8_t ToByte(double value) { return static_cast<uint8_t>(std::clamp(value, 0.0, 1.0) * 255); }

void DropLeaf(double radius, const std::array<double, 3>& colour, Random& random, Image& image) {
  const double centre_x = random.Uniform(0, image.width);
  const double centre_y = random.Uniform(0, image.height);
  const double angle = random.Uniform(0, kTurn);
  const double cosine = std::cos(angle) / radius;
  const double sine = std::sin(angle) / radius;
  const double thinness = random.Uniform(1, 3);
  const double shading = random.Uniform(0, 0.25);
  const bool round = random.Below(2) == 0;
  const auto clip = [&](double at) { return std::clamp(static_cast<int>(at), 0, image.width); };
  const double reach = radius * std::numbers::sqrt2 + 1;
  for (int y = clip(centre_y - reach); y < clip(centre_y + reach); ++y) {
    for (int x = clip(centre_x - reach); x < clip(centre_x + reach); ++x) {
      const double u = (x - centre_x) * cosine + (y - centre_y) * sine;
      const double v = ((y - centre_y) * cosine - (x - centre_x) * sine) * thinness;
      if ((round ? u * u + v * v : std::max(u * u, v * v)) > 1) continue;
      for (int c = 0; c < 3; ++c) image.At(x, y)[c] = ToByte(colour[c] + shading * u);
    }
  }
}

using Row = Eigen::Array<float, 32, 1>;  // Pixels that are computed together.

// A travelling plane wave over the unit square.
struct Wave {
  Wave(Random& random, double cycles)
      : along_x(random.Normal() * cycles),
        along_y(random.Normal() * cycles),
        speed(random.Uniform(-0.15, 0.15)),
        phase(random.Uniform(0, kTurn)) {}

  // A sine to three digits, from two parabolas.
  [[nodiscard]] Row At(const Row& x, const Row& y, int step) const {
    constexpr float kRounder = 3 << 22;  // Adding it pushes the fraction out of a float.
    const auto start = static_cast<float>(std::fmod((speed * step + phase) / kTurn, 1));
    Row turns = static_cast<float>(along_x) * x + static_cast<float>(along_y) * y + start;
    turns -= (turns + kRounder) - kRounder;
    const Row rough = turns * (8 - 16 * turns.abs());
    return rough * (0.775F + 0.225F * rough.abs());
  }

  double along_x, along_y;  // In cycles.
  double speed, phase;      // In radians.
};

}  // namespace

Image GenerateOverlay(uint64_t seed, int size) {
  Random random(seed);
  const std::array<double, 3> theme = {random.Uniform(), random.Uniform(), random.Uniform()};
  const double variety = random.Uniform(0.05, 0.5);
  Image image(size, size);
  for (size_t i = 0; i < image.rgb.size(); ++i) image.rgb[i] = ToByte(theme[i % 3]);

  const int leaves = static_cast<int>(std::exp(random.Uniform(0, 5.5)));
  for (int leaf = 0; leaf < leaves; ++leaf) {
    const double brightness = random.Normal() * variety;
    std::array<double, 3> colour = theme;
    for (double& channel : colour) channel += brightness + random.Normal() * variety / 2;
    DropLeaf(size * random.Uniform(0.3, 0.9) / std::sqrt(1.0 + leaf), colour, random, image);
  }

  const double grain = random.Uniform(0, 0.1);
  for (size_t i = 0; i < image.rgb.size(); i += 3) {
    const double speck = random.Uniform(-grain, grain);
    for (size_t c = i; c < i + 3; ++c) image.rgb[c] = ToByte(image.rgb[c] / 255.0 + speck);
  }
  return image;
}

Image GenerateBackground(uint64_t clip, int step, int size) {
  Random random(clip);
  const std::array<Wave, 5> waves = {Wave(random, 1), Wave(random, 1), Wave(random, 1.5),
                                     Wave(random, 3), Wave(random, 7)};
  constexpr int kColours = 6;
  std::array<Eigen::Array4f, kColours + 1> palette;
  for (Eigen::Array4f& colour : palette)
    colour =
        255 * Eigen::Array4d{random.Uniform(), random.Uniform(), random.Uniform(), 0}.cast<float>();

  Image image(size, size);
  const Row columns = Row::LinSpaced(0, Row::SizeAtCompileTime - 1) + 0.5F;
  for (int row = 0; row < size; ++row) {
    const Row y = Row::Constant((row + 0.5F) / size);
    for (int first = 0; first < size; first += Row::SizeAtCompileTime) {
      const Row x = (columns + first) / size;
      const Row u = x + 0.15F * waves[0].At(x, y, step);
      const Row v = y + 0.15F * waves[1].At(x, y, step);
      const Row height = 0.5F * waves[2].At(u, v, step) + 0.3F * waves[3].At(u, v, step) +
                         0.19F * waves[4].At(u, v, step);  // Strictly between -1 and 1.
      const Row place = (height + 1) * (kColours / 2.0F);
      uint8_t* rgb = image.At(first, row);
      for (int i = 0; i < std::min<int>(place.size(), size - first); ++i) {
        const auto band = static_cast<int>(place[i]);
        const Eigen::Array4i colour =
            (palette[band] + (place[i] - band) * (palette[band + 1] - palette[band])).cast<int>();
        for (int c = 0; c < 3; ++c) *rgb++ = colour[c];
      }
    }
  }
  return image;
}

}  // namespace deguv
