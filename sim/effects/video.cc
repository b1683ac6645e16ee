#include "sim/effects/video.h"

#include "common/status.h"

namespace deguv {
namespace {

constexpr int kLongestWander = 500;  // Frames.

class Video final : public Effect {
 public:
  explicit Video(Screening screening) : screening_(std::move(screening)) {}

  absl::Status Reset(const Opening& opening, Look& /*look*/) override {
    const auto& [playlist, side, horizon, steps_per_frame, wanders, show] = screening_;
    const int index = wanders ? opening.random.Below(playlist.count) : opening.scene;
    const int frames = wanders ? kLongestWander : horizon / steps_per_frame + 1;
    ASSIGN_OR_RETURN(clip_, playlist.Open(index, side, frames));
    length_ = std::min(clip_.length, frames);
    start_ = wanders ? opening.random.Below(2 * length_) : 0;
    step_ = 0;
    shown_ = -1;
    return absl::OkStatus();
  }

  void Step(Look& /*look*/) override { ++step_; }

  void Prepare(Look& look) override {
    const int played = start_ + step_ / screening_.steps_per_frame;
    const bool backwards = screening_.wanders && played / length_ % 2 == 1;
    const int frame = backwards ? length_ - 1 - played % length_ : played % length_;
    if (std::exchange(shown_, frame) != frame) screening_.show(clip_.picture(frame), look);
  }

 private:
  const Screening screening_;
  Clip clip_;
  int length_ = 1, start_ = 0, step_ = 0, shown_ = -1;
};

}  // namespace

std::unique_ptr<Effect> PlayVideo(Screening screening) {
  return std::make_unique<Video>(std::move(screening));
}

std::function<void(Image, Look&)> AsBackground(std::vector<int> hidden) {
  return [hidden = std::move(hidden)](Image picture, Look& look) {
    look.background = std::make_shared<const Image>(std::move(picture));
    for (const int id : hidden) look.materials[id].see_through = 1;
  };
}

}  // namespace deguv
