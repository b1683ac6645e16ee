#include "media/video_reader.h"

#include <array>

#include "absl/cleanup/cleanup.h"
#include "common/status.h"
#include "media/image_file.h"
#include "media/libav.h"

namespace deguv {
namespace {

using libav::Check;
using libav::Owned;

constexpr std::array<std::string_view, 12> kEndings = {".mp4",  ".m4v", ".mov", ".mkv",
                                                       ".webm", ".avi", ".mpg", ".mpeg",
                                                       ".ogv",  ".wmv", ".flv", ".gif"};
// Playlists are left out: they name other files and addresses.
constexpr const char* kContainers = "mov,matroska,avi,mpeg,mpegts,mpegvideo,ogg,asf,flv,gif";

absl::StatusOr<std::vector<Image>> ReadStills(const Path& folder, int size, int most_frames) {
  ASSIGN_OR_RETURN(const std::vector<Path> paths, FindImages(folder));
  std::vector<Image> frames;
  for (size_t i = 0; i < paths.size() && std::cmp_less(i, most_frames); ++i) {
    ASSIGN_OR_RETURN(const Image image, ReadImage(paths[i]));
    frames.push_back(Resize(image, {0, 0, image.width, image.height}, size, size));
  }
  return frames;
}

absl::StatusOr<std::vector<Image>> Decode(AVFormatContext& container, int size, int most_frames) {
  RETURN_IF_ERROR(Check(avformat_find_stream_info(&container, nullptr), "read it"));
  const AVCodec* decoder = nullptr;
  const int stream = av_find_best_stream(&container, AVMEDIA_TYPE_VIDEO, -1, -1, &decoder, 0);
  RETURN_IF_ERROR(Check(stream, "find pictures in it"));
  const Owned<AVCodecContext> codec(avcodec_alloc_context3(decoder));
  avcodec_parameters_to_context(codec.get(), container.streams[stream]->codecpar);
  codec->max_pixels = libav::kMostPixels;
  RETURN_IF_ERROR(Check(avcodec_open2(codec.get(), decoder, nullptr), "open its decoder"));

  const Owned<AVPacket> packet(av_packet_alloc());
  const Owned<AVFrame> frame(av_frame_alloc());
  std::vector<Image> frames;
  while (std::ssize(frames) < most_frames) {
    const int received = avcodec_receive_frame(codec.get(), frame.get());
    if (received == AVERROR_EOF) break;
    if (received != AVERROR(EAGAIN)) {
      RETURN_IF_ERROR(Check(received, "decode it"));
      frames.push_back(libav::ToImage(*libav::Convert(*frame, AV_PIX_FMT_RGB24, size, size)));
      continue;
    }
    av_packet_unref(packet.get());
    // At the end the packet stays empty, which makes the decoder give up what it still holds.
    const int read = av_read_frame(&container, packet.get());
    if (read != AVERROR_EOF) RETURN_IF_ERROR(Check(read, "read it"));
    if (read == AVERROR_EOF || (packet->stream_index == stream && packet->size > 0))
      RETURN_IF_ERROR(Check(avcodec_send_packet(codec.get(), packet.get()), "decode it"));
  }
  if (frames.empty()) return Invalid("it has no frames");
  return frames;
}

}  // namespace

absl::StatusOr<std::vector<Path>> FindVideos(const Path& folder) {
  ASSIGN_OR_RETURN(std::vector<Path> paths, FindFiles(folder, kEndings));
  if (paths.empty()) return Invalid("there are no videos in ", folder.string());
  return paths;
}

absl::StatusOr<std::vector<Image>> ReadVideo(const Path& path, int size, int most_frames) {
  if (std::error_code unknown; is_directory(path, unknown))
    return ReadStills(path, size, most_frames);
  const std::string name = "the video " + path.string();
  AVFormatContext* container = avformat_alloc_context();
  container->format_whitelist = av_strdup(kContainers);
  container->protocol_whitelist = av_strdup("file");
  const absl::Cleanup close = [&] { avformat_close_input(&container); };
  const std::string url = "file:" + path.string();
  RETURN_IF_ERROR(Within(
      name, Check(avformat_open_input(&container, url.c_str(), nullptr, nullptr), "open it")));
  return Within(name, Decode(*container, size, most_frames));
}

}  // namespace deguv
