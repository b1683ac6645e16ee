#include "media/image_file.h"

#include <algorithm>
#include <array>

extern "C" {
#include <libavutil/imgutils.h>
}

#include "common/status.h"
#include "media/libav.h"

namespace deguv {
namespace {

using libav::Owned;

constexpr std::array<std::string_view, 7> kEndings = {".png",  ".jpg", ".jpeg", ".bmp",
                                                      ".webp", ".tif", ".tiff"};
constexpr std::array kCodecs = {AV_CODEC_ID_PNG, AV_CODEC_ID_BMP, AV_CODEC_ID_WEBP,
                                AV_CODEC_ID_TIFF, AV_CODEC_ID_MJPEG};

absl::StatusOr<Image> Decode(AVCodecID id, const AVPacket& packet) {
  const Owned<AVCodecContext> codec(avcodec_alloc_context3(avcodec_find_decoder(id)));
  codec->max_pixels = libav::kMostPixels;
  const Owned<AVFrame> frame(av_frame_alloc());
  RETURN_IF_ERROR(libav::Check(avcodec_open2(codec.get(), nullptr, nullptr), "open a decoder"));
  RETURN_IF_ERROR(libav::Check(avcodec_send_packet(codec.get(), &packet), "decode"));
  RETURN_IF_ERROR(libav::Check(avcodec_receive_frame(codec.get(), frame.get()), "decode"));
  return libav::ToImage(*libav::Convert(*frame, AV_PIX_FMT_RGB24, frame->width, frame->height));
}

absl::Status Encode(const Path& path, const AVFrame& frame) {
  const Owned<AVCodecContext> codec(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_PNG)));
  codec->width = frame.width;
  codec->height = frame.height;
  codec->pix_fmt = static_cast<AVPixelFormat>(frame.format);
  codec->time_base = {1, 1};
  const Owned<AVPacket> packet(av_packet_alloc());
  RETURN_IF_ERROR(libav::Check(avcodec_open2(codec.get(), nullptr, nullptr), "encode PNG"));
  RETURN_IF_ERROR(libav::Check(avcodec_send_frame(codec.get(), &frame), "encode PNG"));
  RETURN_IF_ERROR(libav::Check(avcodec_receive_packet(codec.get(), packet.get()), "encode PNG"));
  return WriteFileAtomically(
      path, std::string_view(reinterpret_cast<const char*>(packet->data), packet->size));
}

}  // namespace

absl::StatusOr<Image> ReadImage(const Path& path) {
  // The bytes go straight to the decoders: FFmpeg would read a file's name as a URL or a pattern.
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMostImageBytes));
  const Owned<AVPacket> packet(av_packet_alloc());
  RETURN_IF_ERROR(
      libav::Check(av_new_packet(packet.get(), static_cast<int>(bytes.size())), "read"));
  std::ranges::copy(bytes, packet->data);
  for (const AVCodecID codec : kCodecs) {
    if (auto image = Decode(codec, *packet); image.ok()) return image;
  }
  return Invalid(path.string(), " is not a readable image of at most 64 megapixels");
}

absl::StatusOr<std::vector<Path>> FindImages(const Path& folder) {
  ASSIGN_OR_RETURN(std::vector<Path> paths, FindFiles(folder, kEndings));
  if (paths.empty()) return Invalid("there are no images in ", folder.string());
  return paths;
}

absl::Status WritePng(const Path& path, const Image& image) {
  return Encode(path, *libav::ToFrame(image, {0, 0, image.width, image.height}));
}

absl::Status WriteGrey16Png(const Path& path, std::span<const uint16_t> values, int width) {
  const int height = static_cast<int>(values.size()) / width;
  const auto frame = libav::NewFrame(AV_PIX_FMT_GRAY16, width, height);
  av_image_copy_plane(frame->data[0], frame->linesize[0],
                      reinterpret_cast<const uint8_t*>(values.data()), 2 * width, 2 * width,
                      height);
  return Encode(path, *libav::Convert(*frame, AV_PIX_FMT_GRAY16BE, width, height));
}

}  // namespace deguv
