// Videos on disk, read small.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "common/files.h"
#include "media/image.h"

namespace deguv {

// The videos in a folder and below it, by their endings, sorted. Finding none is an error.
absl::StatusOr<std::vector<Path>> FindVideos(const Path& folder);

// The first frames of a video, or of a folder of images, each squeezed into a square. There is at
// least one. Only one frame is ever held at its full size.
absl::StatusOr<std::vector<Image>> ReadVideo(const Path& path, int size, int most_frames);

}  // namespace deguv
