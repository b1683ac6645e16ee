#include "media/shot.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "common/status.h"

namespace deguv {
namespace {

// A RealSense D435's colour is 42.5 degrees high, and robosuite's camera 45. Edges fill such a gap.
constexpr double kLeastShareSeen = 0.85;
constexpr double kFarthestRatio = 5, kFarthestRatioIfMoving = 50;  // To the typical depth.
constexpr int kHolesAcross = 8;  // A hole is narrow if so many fit in a row.
constexpr size_t kLongestEncoding = 32;

bool Is(const Plane& plane, std::string_view encoding) {
  return absl::EqualsIgnoreCase(plane.encoding, encoding);
}

absl::Status Unknown(const Plane& plane, std::string_view wanted) {
  return Invalid("its encoding is '", absl::CHexEscape(plane.encoding.substr(0, kLongestEncoding)),
                 "', not ", wanted);
}

// Returns the plane with its step filled in.
absl::StatusOr<Plane> CheckSize(Plane plane, int pixel_bytes) {
  const std::string size = absl::StrCat(plane.width, " x ", plane.height);
  if (std::min(plane.width, plane.height) < 1 ||
      std::max(plane.width, plane.height) > kLargestShotSide)
    return Invalid("it is ", size, ", and a side must be from 1 to ", kLargestShotSide);
  const int64_t row = plane.width * pixel_bytes;
  if (plane.step == 0) plane.step = row;
  if (plane.step < row)
    return Invalid("its step is ", plane.step, " bytes, and a row of ", size, " takes ", row);
  if (std::ssize(plane.bytes) != plane.step * plane.height) {
    return Invalid("it has ", plane.bytes.size(), " bytes, and ", size, " in ", plane.encoding,
                   " takes ", plane.step * plane.height);
  }
  return plane;
}

absl::StatusOr<Plane> CheckColour(const Plane& plane) {
  if (!Is(plane, "rgb8") && !Is(plane, "bgr8")) return Unknown(plane, "rgb8 or bgr8");
  return CheckSize(plane, 3);
}

absl::StatusOr<Plane> CheckDepth(const Plane& plane, const Plane& colour) {
  if (!Is(plane, "16UC1") && !Is(plane, "32FC1"))
    return Unknown(plane, "16UC1 (millimetres) or 32FC1 (metres)");
  if (plane.big_endian) return Invalid("it is big-endian");
  if (plane.width != colour.width || plane.height != colour.height) {
    return Invalid("it is ", plane.width, " x ", plane.height, " and the colour is ", colour.width,
                   " x ", colour.height, "; align it to the colour");
  }
  return CheckSize(plane, Is(plane, "16UC1") ? 2 : 4);
}

// The window along one axis, with the picture's edges at 0 and `extent`, cut into equal cells.
class Axis {
 public:
  Axis(double centre, double length, int64_t extent, int cells)
      : start_(centre - length / 2), length_(length), cell_(length / cells), extent_(extent) {}

  [[nodiscard]] double ShareSeen() const {
    return (std::min<double>(extent_, start_ + length_) - std::max(0.0, start_)) / length_;
  }
  [[nodiscard]] double cell() const { return cell_; }
  [[nodiscard]] int first() const { return Nearest(start_); }
  [[nodiscard]] int count() const { return Nearest(start_ + length_) + 1 - first(); }
  [[nodiscard]] int Middle(int cell) const { return Nearest(start_ + (cell + 0.5) * cell_); }

  // Calls use(pixel, its share of the cell).
  void ForEach(int cell, const auto& use) const {
    const double from = start_ + cell * cell_;
    const double to = std::min(from + cell_, start_ + length_);
    for (auto at = static_cast<int>(std::floor(from)); at < to; ++at) {
      const double covered = std::min<double>(at + 1, to) - std::max<double>(at, from);
      use(Nearest(at), static_cast<float>(covered / cell_));
    }
  }

 private:
  [[nodiscard]] int Nearest(double at) const {
    return static_cast<int>(std::clamp<double>(at, 0, extent_ - 1));
  }

  double start_, length_, cell_;
  int64_t extent_;
};

struct Window {
  Axis across, down;
};

absl::StatusOr<Window> ChooseWindow(const Shot& shot, const CameraModel& camera, int size) {
  const auto width = static_cast<double>(shot.colour.width);
  const auto height = static_cast<double>(shot.colour.height);
  const auto make = [&](double x, double y, double wide, double high) -> absl::StatusOr<Window> {
    const Window window{{x, wide, shot.colour.width, size}, {y, high, shot.colour.height, size}};
    if (std::min(window.across.cell(), window.down.cell()) < kLeastShareSeen) {
      return Invalid("the picture is ", width, " x ", height, ", which gives the policy's view ",
                     std::lround(wide), " x ", std::lround(high), " pixels; it needs ", size, " x ",
                     size);
    }
    const bool enough =
        window.across.ShareSeen() >= kLeastShareSeen && window.down.ShareSeen() >= kLeastShareSeen;
    if (!enough) {
      return Invalid("by its intrinsics the camera sees too little of the policy's view, which is ",
                     camera.vertical_fov, " degrees high; are they for ", width, " x ", height,
                     "?");
    }
    return window;
  };
  if (shot.intrinsics && camera.vertical_fov > 0) {
    const auto [fx, fy, cx, cy] = *shot.intrinsics;
    if (!std::isfinite(fx + fy + cx + cy) || fx <= 0 || fy <= 0)
      return Invalid("the intrinsics must be finite, with fx and fy above 0");
    const double field = 2 * std::tan(camera.vertical_fov * std::numbers::pi / 360);
    return make(cx + 0.5, cy + 0.5, fx * field * camera.aspect, fy * field);
  }
  if (width == size && height == size) return make(width / 2, height / 2, width, height);
  const double high = std::min(height, width / camera.aspect);
  return make(width / 2, height / 2, high * camera.aspect, high);
}

// Averages over cells, rows first. add(row, weight, sums) adds `channels` numbers for each of the
// window's columns, and store(pixel, means) takes the result.
template <int Channels>
void Shrink(const Window& window, int size, const auto& add, const auto& store) {
  std::vector<float> sums(size_t{Channels} * window.across.count());
  std::vector<std::vector<std::pair<int, float>>> taps(size);
  for (int x = 0; x < size; ++x) {
    window.across.ForEach(x, [&](int column, float weight) {
      taps[x].emplace_back(Channels * (column - window.across.first()), weight);
    });
  }
  for (int y = 0; y < size; ++y) {
    std::ranges::fill(sums, 0.0F);
    window.down.ForEach(y, [&](int row, float weight) { add(row, weight, sums.data()); });
    for (int x = 0; x < size; ++x) {
      std::array<float, Channels> means{};
      for (const auto& [at, weight] : taps[x]) {
        for (int c = 0; c < Channels; ++c) means[c] += weight * sums[at + c];
      }
      store(y * size + x, means);
    }
  }
}

void FitColour(const Plane& plane, const Window& window, Frame& frame) {
  const auto* start = reinterpret_cast<const uint8_t*>(plane.bytes.data());
  const int first = 3 * window.across.first();
  const int count = 3 * window.across.count();
  const bool reversed = Is(plane, "bgr8");
  Shrink<3>(
      window, frame.size,
      [&](int row, float weight, float* __restrict sums) {
        const uint8_t* bytes = start + row * plane.step + first;
        for (int i = 0; i < count; ++i) sums[i] += weight * bytes[i];
      },
      [&](int pixel, const std::array<float, 3>& means) {
        for (int c = 0; c < 3; ++c)
          frame.colour[(reversed ? 2 - c : c) * frame.pixels() + pixel] = std::lrint(means[c]);
      });
}

template <typename T>
void FitDepth(const Plane& plane, const Window& window, const Framing& framing, Frame& frame) {
  const auto millimetres = [&](int row, int column) -> float {
    T value;
    std::memcpy(&value, plane.bytes.data() + row * plane.step + column * sizeof(T), sizeof(T));
    if constexpr (std::is_integral_v<T>) return value;
    return value > 0 && value < 1e9F ? 1000 * value : 0;  // NaN and infinity mean unknown too.
  };
  const int first = window.across.first();
  const int count = window.across.count();
  Shrink<2>(
      window, frame.size,
      [&](int row, float weight, float* __restrict sums) {
        for (int i = 0; i < count; ++i) {
          const float depth = millimetres(row, first + i);
          sums[2 * i] += weight * depth;
          sums[2 * i + 1] += depth > 0 ? weight : 0;
        }
      },
      [&](int pixel, const std::array<float, 2>& means) {
        float depth = framing.blend_depth ? 0
                                          : millimetres(window.down.Middle(pixel / frame.size),
                                                        window.across.Middle(pixel % frame.size));
        if (depth == 0 && means[1] > 0) depth = means[0] / means[1];
        if (depth > 0)
          depth = std::clamp<float>(depth - 1000 * framing.depth_offset, 1, UINT16_MAX);
        frame.depth[pixel] = std::lrint(depth);
      });
}

// A stereo camera's holes are mostly background that one of its eyes cannot see.
void FillNarrowHoles(Frame& frame) {
  for (auto row = frame.depth.begin(); row != frame.depth.end(); row += frame.size) {
    for (int x = 0, known = -1; x < frame.size; ++x) {
      if (row[x] == 0) continue;
      if (known >= 0 && x - known - 1 <= frame.size / kHolesAcross)
        std::fill(row + known + 1, row + x, std::max(row[known], row[x]));
      known = x;
    }
  }
}

absl::Status CheckUnit(const Frame& frame, const CameraModel& camera) {
  const double median = MedianDepth(frame.depth);
  if (median == 0) return Invalid("every pixel is unknown");
  const double ratio = median / camera.typical_depth;
  if (camera.typical_depth == 0 ||
      std::max(ratio, 1 / ratio) <= (camera.moves ? kFarthestRatioIfMoving : kFarthestRatio))
    return absl::OkStatus();
  return Invalid(
      absl::StrFormat("its median is %s%.3g m, and training's was %.3g m. The unit must "
                      "be millimetres in 16UC1, and metres in 32FC1",
                      median * 1000 >= UINT16_MAX ? "over " : "", median, camera.typical_depth));
}

}  // namespace

absl::Status Fit(const Shot& shot, const Framing& framing, Frame& frame) {
  ASSIGN_OR_RETURN(const Plane colour, Within("the colour picture", CheckColour(shot.colour)));
  ASSIGN_OR_RETURN(const Window window, ChooseWindow(shot, framing.camera, frame.size));
  FitColour(colour, window, frame);
  if (!shot.depth) {
    std::ranges::fill(frame.depth, 0);
    return framing.needs_depth ? Invalid("the policy needs a depth picture") : absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const Plane depth, Within("the depth picture", CheckDepth(*shot.depth, colour)));
  (Is(depth, "16UC1") ? FitDepth<uint16_t> : FitDepth<float>)(depth, window, framing, frame);
  if (colour.width != frame.size || colour.height != frame.size) FillNarrowHoles(frame);
  if (!framing.needs_depth) return absl::OkStatus();
  return Within("the depth picture", CheckUnit(frame, framing.camera));
}

double MedianDepth(std::vector<uint16_t> millimetres) {
  std::erase(millimetres, 0);
  if (millimetres.empty()) return 0;
  const auto middle = millimetres.begin() + std::ssize(millimetres) / 2;
  std::ranges::nth_element(millimetres, middle);
  return *middle / 1000.0;
}

}  // namespace deguv
