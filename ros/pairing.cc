#include "ros/pairing.h"

#include <ranges>

#include "common/status.h"

namespace deguv::ros {
namespace {

using namespace std::chrono_literals;

constexpr nanoseconds kWidestGap = 10ms;
constexpr size_t kMostWaiting = 8;
// A clock that goes back further has been set, or a recording has started again.
constexpr nanoseconds kClockJump = 1s;

}  // namespace

absl::StatusOr<Shot> Pair::ToShot() const {
  Shot shot{colour.plane};
  if (depth) shot.depth = depth->plane;
  if (!info || info->intrinsics.fx == 0) return shot;  // So ROS marks an uncalibrated camera.
  if (info->width != colour.plane.width || info->height != colour.plane.height) {
    return Invalid("the camera_info is for ", info->width, " x ", info->height,
                   ", and the colour is ", colour.plane.width, " x ", colour.plane.height);
  }
  shot.intrinsics = info->intrinsics;
  return shot;
}

std::optional<Pair> Pairing::Add(const Inbox& inbox) {
  const auto fresh = [&](const Picture& picture) {
    return !last_ || picture.stamp > *last_ || picture.stamp < *last_ - kClockJump;
  };
  for (const auto& [waiting, arrived] :
       {std::tie(colour_, inbox.colour), std::tie(depth_, inbox.depth)}) {
    std::ranges::copy_if(arrived, std::back_inserter(waiting), fresh);
    while (waiting.size() > kMostWaiting) waiting.pop_front();
  }
  if (inbox.info) info_ = inbox.info;

  for (const Picture& colour : std::views::reverse(colour_)) {
    const auto gap = [&](const Picture& depth) { return abs(depth.stamp - colour.stamp); };
    const auto depth = std::ranges::min_element(depth_, {}, gap);
    if (with_depth_ && (depth == depth_.end() || gap(*depth) > kWidestGap)) continue;
    Pair pair{.colour = colour, .info = info_};
    if (with_depth_) pair.depth = *depth;
    last_ = colour.stamp;
    std::erase_if(colour_, [&](const Picture& other) { return other.stamp <= *last_; });
    std::erase_if(depth_, [&](const Picture& other) { return other.stamp <= *last_ + kWidestGap; });
    return pair;
  }
  return std::nullopt;
}

std::string Pairing::Lack() const {
  if (colour_.empty()) return "no new colour picture has come";
  if (depth_.empty()) return "no new depth picture has come";
  return "no colour and depth have stamps within 10 ms of each other";
}

}  // namespace deguv::ros
