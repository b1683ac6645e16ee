#include "media/video_writer.h"

#include "absl/cleanup/cleanup.h"
#include "common/status.h"
#include "media/libav.h"

namespace deguv {
namespace {

using libav::Check;
using libav::Owned;

constexpr double kBitsPerPixel = 0.25;

// Sends a frame, or the end of the video if null, and writes the packets that are ready.
absl::Status Encode(const AVFrame* frame, AVCodecContext& codec, AVFormatContext& container) {
  RETURN_IF_ERROR(Check(avcodec_send_frame(&codec, frame), "encode video"));
  const Owned<AVPacket> packet(av_packet_alloc());
  while (avcodec_receive_packet(&codec, packet.get()) == 0) {
    packet->duration = 1;
    av_packet_rescale_ts(packet.get(), codec.time_base, container.streams[0]->time_base);
    RETURN_IF_ERROR(Check(av_interleaved_write_frame(&container, packet.get()), "write video"));
  }
  return absl::OkStatus();
}

}  // namespace

bool CanWriteVideo() { return true; }

absl::Status WriteVideo(const Path& path, int count, int per_second,
                        absl::FunctionRef<Image(int)> picture) {
  const Image first = picture(0);
  const Owned<AVCodecContext> codec(
      avcodec_alloc_context3(avcodec_find_encoder_by_name("libopenh264")));
  codec->width = first.width;
  codec->height = first.height;
  codec->pix_fmt = AV_PIX_FMT_YUV420P;
  codec->time_base = {1, per_second};
  codec->bit_rate = static_cast<int64_t>(kBitsPerPixel * first.width * first.height * per_second);
  codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  RETURN_IF_ERROR(Check(avcodec_open2(codec.get(), nullptr, nullptr), "open the H.264 encoder"));

  AVFormatContext* container = nullptr;
  RETURN_IF_ERROR(
      Check(avformat_alloc_output_context2(&container, nullptr, "mp4", nullptr), "start an MP4"));
  const absl::Cleanup close = [&] {
    avio_closep(&container->pb);
    avformat_free_context(container);
  };
  avcodec_parameters_from_context(avformat_new_stream(container, nullptr)->codecpar, codec.get());
  const std::string writing = "write " + path.string();
  const std::string url = "file:" + path.string();
  RETURN_IF_ERROR(Check(avio_open(&container->pb, url.c_str(), AVIO_FLAG_WRITE), writing));
  RETURN_IF_ERROR(Check(avformat_write_header(container, nullptr), writing));
  for (int i = 0; i < count; ++i) {
    const auto rgb = libav::ToFrame(picture(i), {0, 0, first.width, first.height});
    const auto frame = libav::Convert(*rgb, codec->pix_fmt, first.width, first.height);
    frame->pts = i;
    RETURN_IF_ERROR(Encode(frame.get(), *codec, *container));
  }
  RETURN_IF_ERROR(Encode(nullptr, *codec, *container));
  return Check(av_write_trailer(container), writing);
}

}  // namespace deguv
