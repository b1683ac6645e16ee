// A real camera's pictures, and how they become what a policy saw in training.
#pragma once

#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "common/frame.h"
#include "common/rig.h"

namespace deguv {

inline constexpr int kLargestShotSide = 4096;

// Borrowed pixels, rows from the top, as in ROS's sensor_msgs/Image.
struct Plane {
  std::string_view encoding;  // rgb8 or bgr8; 16UC1 in millimetres or 32FC1 in metres.
  int64_t width = 0, height = 0;
  int64_t step = 0;  // Bytes from one row to the next; 0 for no padding.
  std::string_view bytes;
  bool big_endian = false;
};

// In pixels, with the centre of the top left one at (0, 0).
struct Intrinsics {
  double fx, fy, cx, cy;
};

struct Shot {
  Plane colour;
  std::optional<Plane> depth;  // Aligned with the colour.
  std::optional<Intrinsics> intrinsics;
};

struct Framing {
  CameraModel camera;
  bool blend_depth = false;  // The key of that name.
  bool needs_depth = false;  // If not, depth that makes no sense is no fault.
  double depth_offset = 0;   // Metres by which the camera reads too far.
};

// Cuts out the training camera's field of view, or without intrinsics the largest centred window of
// its shape, and shrinks that to the frame. Unknown depth is left out of every average, and narrow
// holes that remain take their farther side. A picture of the frame's own size passes unchanged.
absl::Status Fit(const Shot& shot, const Framing& framing, Frame& frame);

// Of the known ones, in metres; 0 if there are none.
double MedianDepth(std::vector<uint16_t> millimetres);

}  // namespace deguv
