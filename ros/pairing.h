// Matching colour with depth, by their time stamps.
#pragma once

#include <deque>

#include "absl/status/statusor.h"
#include "ros/graph.h"

namespace deguv::ros {

struct Pair {
  // It borrows from the pair. Fails if the camera's information is for another size.
  [[nodiscard]] absl::StatusOr<Shot> ToShot() const;

  Picture colour;
  std::optional<Picture> depth;
  std::optional<CameraInfo> info;
};

class Pairing {
 public:
  explicit Pairing(bool with_depth) : with_depth_(with_depth) {}

  // The newest pair that the inbox completes. None comes twice, nor after a newer one.
  std::optional<Pair> Add(const Inbox& inbox);

  // What has been missing since the last pair.
  [[nodiscard]] std::string Lack() const;

 private:
  const bool with_depth_;
  std::deque<Picture> colour_, depth_;
  std::optional<CameraInfo> info_;
  std::optional<nanoseconds> last_;
};

}  // namespace deguv::ros
