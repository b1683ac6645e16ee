// Images on disk.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/files.h"
#include "media/image.h"

namespace deguv {

inline constexpr int64_t kMostImageBytes = int64_t{256} << 20;

// Reads PNG, JPEG, BMP, WebP or TIFF of any depth, up to 64 megapixels. Drops transparency.
absl::StatusOr<Image> ReadImage(const Path& path);

// The images in a folder and below it, by their endings, sorted. Finding none is an error.
absl::StatusOr<std::vector<Path>> FindImages(const Path& folder);

absl::Status WritePng(const Path& path, const Image& image);
absl::Status WriteGrey16Png(const Path& path, std::span<const uint16_t> values, int width);

}  // namespace deguv
