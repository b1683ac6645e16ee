// Owning pointers and conversions for FFmpeg's libraries. Private to media/.
#pragma once

#include <memory>
#include <string_view>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include "absl/status/status.h"
#include "media/image.h"

namespace deguv::libav {

inline constexpr int64_t kMostPixels = int64_t{64} << 20;

struct Free {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
};

template <typename T>
using Owned = std::unique_ptr<T, Free>;

// Turns a negative return value into an error that says what could not be done.
absl::Status Check(int result, std::string_view action);

Owned<AVFrame> NewFrame(AVPixelFormat format, int width, int height);
Owned<AVFrame> Convert(const AVFrame& frame, AVPixelFormat format, int width, int height);
Owned<AVFrame> ToFrame(const Image& image, const Rectangle& region);
Image ToImage(const AVFrame& rgb24);

}  // namespace deguv::libav
