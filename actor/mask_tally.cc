#include "actor/mask_tally.h"

#include <algorithm>

namespace deguv {
namespace {

constexpr float kKeptAbove = 0.1;  // Of the picture's largest value.
constexpr int kWidestThumbnail = 42;

}  // namespace

void MaskTally::Count(const Frame& frame, const Tensor& mask, std::span<const Subject> subjects) {
  const Tensor dense = mask.contiguous();
  const std::span values(dense.const_data_ptr<float>(), frame.pixels());
  const float threshold = kKeptAbove * std::ranges::max(values);
  for (size_t i = 0; i < values.size(); ++i) {
    const auto id = static_cast<size_t>(frame.geoms[i]);
    const auto subject =
        static_cast<size_t>(id < subjects.size() ? subjects[id] : Subject::kBackground);
    ++seen_[subject];
    kept_[subject] += values[i] > threshold ? 1 : 0;
  }
}

void MaskTally::Add(const MaskTally& other) {
  for (size_t i = 0; i < seen_.size(); ++i) {
    seen_[i] += other.seen_[i];
    kept_[i] += other.kept_[i];
  }
}

proto::MaskScore MaskTally::Shares() const {
  using enum Subject;
  using proto::MaskScore;
  MaskScore score;
  const auto set = [&](void (MaskScore::*setter)(double), std::initializer_list<Subject> subjects) {
    double seen = 0;
    double kept = 0;
    for (const Subject subject : subjects) {
      seen += seen_[static_cast<size_t>(subject)];
      kept += kept_[static_cast<size_t>(subject)];
    }
    if (seen > 0) (score.*setter)(kept / seen);
  };
  set(&MaskScore::set_coverage, {kBackground, kRobot, kObject, kGripper});
  set(&MaskScore::set_background, {kBackground});
  set(&MaskScore::set_robot, {kRobot, kGripper});
  set(&MaskScore::set_gripper, {kGripper});
  set(&MaskScore::set_objects, {kObject});
  return score;
}

std::string Thumbnail(const Frame& frame, const Tensor& mask) {
  const int side = std::min(frame.size, kWidestThumbnail);
  const Tensor colour = at::tensor(frame.colour).view({3, frame.size, frame.size});
  const Tensor planes = at::cat({colour.to(at::kFloat), 255 * mask.clamp(0, 1).unsqueeze(0)});
  const Tensor bytes = at::adaptive_avg_pool2d(planes, {side, side}).round().to(at::kByte);
  return {static_cast<const char*>(bytes.const_data_ptr()), bytes.nbytes()};
}

}  // namespace deguv
