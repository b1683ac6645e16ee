#include "common/sight.h"

#include <algorithm>

namespace deguv {

Sight::Sight(int image_size, int frame_stack)
    : colour(size_t{3} * frame_stack * image_size * image_size), depth(colour.size() / 3) {}

void Sight::Push(const Frame& frame, bool first) {
  const auto pixels = static_cast<ptrdiff_t>(frame.pixels());
  std::copy(colour.begin() + 3 * pixels, colour.end(), colour.begin());
  std::copy(depth.begin() + pixels, depth.end(), depth.begin());
  uint8_t* const newest = &colour[colour.size() - 3 * pixels];
  const uint8_t* const planes = frame.colour.data();
  for (ptrdiff_t i = 0; i < pixels; ++i) {
    newest[3 * i] = planes[i];
    newest[3 * i + 1] = planes[pixels + i];
    newest[3 * i + 2] = planes[2 * pixels + i];
  }
  std::ranges::copy(frame.depth, depth.end() - pixels);
  for (ptrdiff_t at = 0; first && at + pixels < std::ssize(depth); at += pixels) {
    std::copy_n(newest, 3 * pixels, &colour[3 * at]);
    std::ranges::copy(frame.depth, &depth[at]);
  }
}

}  // namespace deguv
