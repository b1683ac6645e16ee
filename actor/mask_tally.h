// Scoring masks against what the renderer knows each pixel to show.
#pragma once

#include <array>

#include "ops/torch.h"
#include "proto/learner.pb.h"
#include "sim/environment.h"

namespace deguv {

class MaskTally {
 public:
  // `mask` is [H, W].
  void Count(const Frame& frame, const Tensor& mask, std::span<const Subject> subjects);
  void Add(const MaskTally& other);
  [[nodiscard]] proto::MaskScore Shares() const;

 private:
  std::array<int64_t, 4> seen_{}, kept_{};  // By Subject.
};

// As ModeScore has it.
std::string Thumbnail(const Frame& frame, const Tensor& mask);

}  // namespace deguv
