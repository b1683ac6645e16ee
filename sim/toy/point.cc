// A square floats before a wall, and the action must name where it is. It takes seconds to learn,
// which makes it a check of the whole system.
//
// In toy/Point colour is pure noise, so the square is visible only through a mask learned from
// depth. In toy/Spot it is bright too, and every algorithm can see it.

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
constexpr int kNoise = 32;  // Levels of colour, in toy/Spot.
constexpr uint16_t kSquareMillimetres = 780;
constexpr uint16_t kWallMillimetres = 900;

class Point final : public Environment {
 public:
  explicit Point(bool bright) : bright_(bright) {}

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
    for (size_t i = 0; i < frame.colour.size(); ++i) {
      frame.colour[i] =
          bright_ ? random_.Below(kNoise) + (256 - kNoise) * frame.geoms[i % frame.pixels()]
                  : random_.Below(256);
    }
  }

  [[nodiscard]] std::vector<Subject> Subjects() const override {
    return {Subject::kBackground, Subject::kObject};
  }

  [[nodiscard]] std::vector<double> Positions() const override { return place_; }
  void SetPositions(std::span<const double> positions) override {
    place_.assign(positions.begin(), positions.end());
  }

 private:
  const bool bright_;
  Random random_{0};
  std::vector<double> place_;
};

TaskInfo Describe(std::string name, std::string description, bool bright) {
  return {.name = std::move(name),
          .description = std::move(description),
          .modes = {"train"},
          .horizon = kHorizon,
          .action_size = [](const Config&) { return 2; },
          .make = [bright](const Config&, const EnvironmentOptions& options) -> MadeEnvironment {
            RETURN_IF_ERROR(ReadPlacement(options, {}));
            return std::make_unique<Point>(bright);
          }};
}

}  // namespace

TaskInfo PointTask() {
  return Describe("toy/Point",
                  "Point at a square that only depth shows: a quick check of the system",
                  /*bright=*/false);
}

TaskInfo SpotTask() {
  return Describe("toy/Spot", "The same with a bright square: a quick check of any algorithm",
                  /*bright=*/true);
}

}  // namespace deguv
