// Lossless compression of an episode's pictures. proto/replay.proto describes the bytes.
//
// Most of a picture is the same as the one before, so only the blocks that changed are kept. That
// leaves the entropy coder a tenth of the work.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/frame.h"

namespace deguv {

std::string CompressPictures(const Episode& episode, const Layout& layout);

// Whether the bytes hold exactly `count` observations, found without building any.
absl::Status CheckPictures(std::string_view bytes, int64_t count, const Layout& layout);

// Appends to the episode's colour and depth.
absl::Status DecompressPictures(std::string_view bytes, int64_t count, const Layout& layout,
                                Episode& episode);

}  // namespace deguv
