#include "sim/effects/depth_noise.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "sim/render/view.h"

namespace deguv {
namespace {

constexpr double kBaseline = 50;      // Millimetres from the left eye, which is ours, to the right.
constexpr double kFocalLength = 600;  // In the sensor's own pixels, as is all disparity here.
constexpr double kMatchingError = 0.15;  // A standard deviation: 3 mm at 0.8 m, 20 mm at 2 m.
constexpr double kDisparityStep = 0.125;
constexpr double kEdgeJump = 0.05;  // Of the depth, from one pixel to the next.
constexpr double kEdgeHoleChance = 0.3;
constexpr double kHoles = 12;         // Round ones in a picture, on average.
constexpr double kWidestHole = 0.03;  // A radius, as a share of the picture.

class DepthNoise final : public Effect {
 public:
  explicit DepthNoise(double strength) : strength_(strength) {}

  absl::Status Reset(const Opening& opening, Look& /*look*/) override {
    seed_ = opening.random.Below(INT_MAX);
    step_ = 0;
    return absl::OkStatus();
  }

  void Step(Look& /*look*/) override { ++step_; }

  void Develop(const View& view, Frame& frame) override {
    Random random(DeriveSeed(seed_, Stream::kAppearance, step_));
    for (int y = 0; y < frame.size; ++y)
      MatchRow(std::span(frame.depth).subspan(y * frame.size, frame.size), view.pixel.x(), random);
    for (int holes = std::lround(random.Uniform(0, 2 * kHoles * strength_)); holes > 0; --holes)
      PunchHole(frame, random);
  }

 private:
  void MatchRow(std::span<uint16_t> row, double pixel_width, Random& random) const {
    double leftmost = INFINITY;  // Of what lies to the right, in the right eye's picture.
    double neighbour = row.back();
    for (auto x = std::ssize(row) - 1; x >= 0; --x) {
      const double depth = row[x];
      const bool edge = std::abs(std::exchange(neighbour, depth) - depth) > kEdgeJump * depth;
      if (depth == 0) continue;
      const double seen_at = x - kBaseline / (depth * pixel_width);
      leftmost = std::min(leftmost, seen_at);
      const double disparity =
          kFocalLength * kBaseline / depth + strength_ * kMatchingError * random.Normal();
      const double measured =
          kFocalLength * kBaseline / (kDisparityStep * std::round(disparity / kDisparityStep));
      const bool lost = seen_at > leftmost || measured <= 0 || measured >= UINT16_MAX ||
                        (edge && random.Uniform() < strength_ * kEdgeHoleChance);
      row[x] = lost ? 0 : std::lround(measured);
    }
  }

  static void PunchHole(Frame& frame, Random& random) {
    const double centre_x = random.Uniform(0, frame.size);
    const double centre_y = random.Uniform(0, frame.size);
    const double radius = random.Uniform(0, kWidestHole * frame.size);
    const auto clip = [&](double at) { return std::clamp(static_cast<int>(at), 0, frame.size); };
    for (int y = clip(centre_y - radius); y < clip(centre_y + radius + 1); ++y) {
      for (int x = clip(centre_x - radius); x < clip(centre_x + radius + 1); ++x) {
        if (std::hypot(x + 0.5 - centre_x, y + 0.5 - centre_y) < radius)
          frame.depth[y * frame.size + x] = 0;
      }
    }
  }

  const double strength_;
  uint64_t seed_ = 0, step_ = 0;
};

}  // namespace

std::unique_ptr<Effect> AddDepthNoise(double strength) {
  return std::make_unique<DepthNoise>(strength);
}

}  // namespace deguv
