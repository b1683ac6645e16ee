// Pictures as gRPC carries them.
#pragma once

#include "media/shot.h"
#include "proto/camera.pb.h"

namespace deguv {

inline constexpr int kLargestObservationBytes = 128 << 20;

// It borrows the message's pixels.
inline Shot ShotOf(const proto::Observation& seen) {
  const auto plane = [](const proto::Picture& picture) {
    return Plane{picture.encoding(), picture.width(), picture.height(), picture.step(),
                 picture.data()};
  };
  Shot shot{plane(seen.colour())};
  if (seen.has_depth()) shot.depth = plane(seen.depth());
  if (const proto::Intrinsics& lens = seen.intrinsics(); seen.has_intrinsics())
    shot.intrinsics = {lens.fx(), lens.fy(), lens.cx(), lens.cy()};
  return shot;
}

}  // namespace deguv
