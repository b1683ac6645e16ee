// The clips that a mode plays: generated ones, the user's own, or a benchmark's.
#pragma once

#include <functional>

#include "common/config.h"
#include "common/files.h"
#include "media/image.h"
#include "sim/environment.h"

namespace deguv {

struct Clip {
  int length;  // Generated clips never end.
  std::function<Image(int)> picture;
};

struct Playlist {
  // Reads at most `frames`. The pictures are squares of the given side.
  [[nodiscard]] absl::StatusOr<Clip> Open(int index, int side, int frames) const;

  std::string source = kBuiltIn;
  int count = 0;
  uint64_t seed = 0;        // Of generated clips.
  std::vector<Path> files;  // Otherwise: videos, or folders of images.
  bool swaps_red_and_blue = false;
};

// Where a benchmark keeps its clips.
enum class Published : uint8_t { kRlViGen, kDmcEasy, kDmcHard, kDavis };

// The first `count` clips of the benchmark if the configuration names a copy of it, or all of the
// user's own, or else generated ones. Validation always has generated ones. Each file is checked.
absl::StatusOr<Playlist> ChoosePlaylist(const Config& config, Appearances appearances,
                                        Published published, int count);

}  // namespace deguv
