// Playing a clip somewhere in the scene.
#pragma once

#include "sim/effects/effect.h"
#include "sim/effects/playlist.h"

namespace deguv {

struct Screening {
  Playlist playlist;
  int side;     // Of the pictures.
  int horizon;  // Control steps.
  int steps_per_frame = 1;
  // Otherwise the scene picks the clip, which loops from its first frame.
  bool wanders = false;  // Any clip, from any frame, forwards and backwards.
  std::function<void(Image, Look&)> show;
};

std::unique_ptr<Effect> PlayVideo(Screening screening);

// Shows the picture in place of the sky and of the given parts.
std::function<void(Image, Look&)> AsBackground(std::vector<int> hidden);

}  // namespace deguv
