// Stands in for FFmpeg's codecs in the GPU bundle, which has no room for them.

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

bool HasCodecs() { return false; }

absl::StatusOr<Image> ReadImage(const Path& path) { return NoCodecs(path); }

absl::StatusOr<std::vector<Path>> FindImages(const Path& folder) { return NoCodecs(folder); }

absl::StatusOr<std::vector<Path>> FindVideos(const Path& folder) { return NoCodecs(folder); }

absl::StatusOr<std::vector<Image>> ReadVideo(const Path& path, int /*size*/, int /*most_frames*/) {
  return NoCodecs(path);
}

absl::Status WritePng(const Path& path, const Image& /*image*/) { return NoCodecs(path); }

absl::Status WriteGrey16Png(const Path& path, std::span<const uint16_t> /*values*/, int /*width*/) {
  return NoCodecs(path);
}

absl::Status WriteVideo(const Path& path, int /*count*/, int /*per_second*/,
                        absl::FunctionRef<Image(int)> /*picture*/) {
  return NoCodecs(path);
}

}  // namespace deguv
