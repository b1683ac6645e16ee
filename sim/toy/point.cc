// toy/Point: a square floats before a wall, and the action must name where it is. Colour is pure
// noise, and the encoder never sees depth, so the square is visible only through a learned mask.
// It takes seconds to learn, which makes it a check of the whole system.

#include <algorithm>
#include <array>
#include <cmath>

#include "common/random.h"
#include "common/status.h"
#include "sim/placement.h"
#include "sim/tasks.h"

namespace deguv {
namespace {

constexpr int kHorizon = 20;
constexpr double kRange = 0.7;  // The picture and the actions both span -1 to 1.
constexpr double kHalfWidth = 0.25;
constexpr double kSuccessDistance = 0.25;
constexpr uint16_t kSquareMillimetres = 780;
constexpr uint16_t kWallMillimetres = 900;

class Point final : public Environment {
 public:
  absl::Status Reset(uint64_t seed, int /*scene*/) override {
    random_ = Random(DeriveSeed(seed, Stream::kReset));
    place_ = {random_.Uniform(-kRange, kRange), random_.Uniform(-kRange, kRange)};
    return absl::OkStatus();
  }

  Outcome Step(std::span<const float> action) override {
    const double distance = std::hypot(std::clamp(action[0], -1.0F, 1.0F) - place_[0],
                                       std::clamp(action[1], -1.0F, 1.0F) - place_[1]);
    return {.reward = static_cast<float>(1 - distance), .success = distance < kSuccessDistance};
  }

  void Render(Frame& frame) override {
    const auto within = [&](size_t pixel, double centre) {
      return std::abs((2.0 * pixel + 1) / frame.size - 1 - centre) < kHalfWidth;
    };
    for (size_t i = 0; i < frame.pixels(); ++i) {
      const bool square = within(i % frame.size, place_[0]) && within(i / frame.size, place_[1]);
      frame.depth[i] = square ? kSquareMillimetres : kWallMillimetres;
      frame.geoms[i] = square ? 1 : 0;
    }
    for (uint8_t& value : frame.colour) value = random_.Below(256);
  }

  [[nodiscard]] std::vector<double> Positions() const override { return place_; }
  void SetPositions(std::span<const double> positions) override {
    place_.assign(positions.begin(), positions.end());
  }

 private:
  Random random_{0};
  std::vector<double> place_;
};

}  // namespace

TaskInfo PointTask() {
  return {.name = "toy/Point",
          .description = "Point at a square that only depth shows: a quick check of the system",
          .modes = {"train"},
          .horizon = kHorizon,
          .action_size = [](const Config&) { return 2; },
          .make = [](const Config&, const EnvironmentOptions& options) -> MadeEnvironment {
            RETURN_IF_ERROR(ReadPlacement(options, {}));
            return std::make_unique<Point>();
          }};
}

}  // namespace deguv
