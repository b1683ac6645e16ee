// The ROS 2 topics that a policy reads and writes. Only the optional library libdeguv_dds.so, which
// implements this, knows DDS.
#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "media/shot.h"

namespace deguv::ros {

using std::chrono::nanoseconds;

struct Picture {
  nanoseconds stamp;  // From 1970, by the camera's host.
  Plane plane;
  std::shared_ptr<const void> owner;  // Of the plane's bytes.
};

struct CameraInfo {
  int64_t width, height;
  Intrinsics intrinsics;
};

// What has arrived, oldest first.
struct Inbox {
  std::vector<Picture> colour, depth;
  std::optional<CameraInfo> info;
  std::vector<bool> enable;
};

// In the frame of the robot's base.
struct Twist {
  std::array<double, 3> linear{}, angular{};
};

// Names are absolute, as in "/camera/camera/color/image_raw".
struct Topics {
  std::string colour, depth, info;
  std::string prefix;  // Of our own. If it is empty, there are none.
  std::string base_frame;
  int domain = 0;
  bool local = true;  // Whether to look for others on this machine alone.
};

// Not thread-safe. Failures are std::runtime_error.
class Graph {
 public:
  virtual ~Graph() = default;

  // Waits until something arrives, or the time has passed.
  virtual Inbox Take(nanoseconds wait) = 0;

  virtual void SendTwist(const Twist& twist) = 0;
  // The pose's change over so many seconds at that twist.
  virtual void SendDeltaPose(const Twist& twist, double seconds) = 0;
  virtual void SendGripper(double closure) = 0;
  // Square and rgb8.
  virtual void SendMasked(const std::vector<uint8_t>& rgb, int size, nanoseconds stamp) = 0;
};

// The library's entry. The caller owns the result.
extern "C" Graph* DeguvJoinGraph(const Topics& topics);

}  // namespace deguv::ros
