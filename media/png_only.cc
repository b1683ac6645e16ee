// Stands in for FFmpeg's codecs in the GPU bundle, which has no room for them. MuJoCo brings
// LodePNG in any case.

#include <lodepng.h>

#include "common/status.h"
#include "media/image_file.h"
#include "media/video_reader.h"
#include "media/video_writer.h"

namespace deguv {
namespace {

absl::Status NoCodecs(const Path& path) {
  return Refused(path.string(), " needs FFmpeg's codecs, which the GPU bundle leaves out");
}

}  // namespace

absl::StatusOr<Image> ReadImage(const Path& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMostImageBytes));
  Image image;
  unsigned width = 0;
  unsigned height = 0;
  if (lodepng::decode(image.rgb, width, height, reinterpret_cast<const uint8_t*>(bytes.data()),
                      bytes.size(), LCT_RGB) != 0)
    return NoCodecs(path);
  image.width = static_cast<int>(width);
  image.height = static_cast<int>(height);
  return image;
}

absl::Status WritePng(const Path& path, const Image& image) {
  std::vector<uint8_t> bytes;
  if (const unsigned error = lodepng::encode(bytes, image.rgb, image.width, image.height, LCT_RGB))
    return Invalid("cannot encode ", path.string(), ": ", lodepng_error_text(error));
  return WriteFileAtomically(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

absl::StatusOr<std::vector<Path>> FindImages(const Path& folder) { return NoCodecs(folder); }

absl::Status WriteGrey16Png(const Path& path, std::span<const uint16_t> /*values*/, int /*width*/) {
  return NoCodecs(path);
}

absl::StatusOr<std::vector<Path>> FindVideos(const Path& folder) { return NoCodecs(folder); }

absl::StatusOr<std::vector<Image>> ReadVideo(const Path& path, int /*size*/, int /*most_frames*/) {
  return NoCodecs(path);
}

bool CanWriteVideo() { return false; }

absl::Status WriteVideo(const Path& path, int /*count*/, int /*per_second*/,
                        absl::FunctionRef<Image(int)> /*picture*/) {
  return NoCodecs(path);
}

}  // namespace deguv
