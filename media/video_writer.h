// Videos on disk.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/files.h"
#include "media/image.h"

namespace deguv {

// False in the GPU bundle.
bool CanWriteVideo();

// Writes picture(0) to picture(count - 1), all of one even size, as H.264 in MP4.
absl::Status WriteVideo(const Path& path, int count, int per_second,
                        absl::FunctionRef<Image(int)> picture);

}  // namespace deguv
