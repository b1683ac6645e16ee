#include "media/libav.h"

#include <array>

extern "C" {
#include <libavutil/imgutils.h>
#include <libswscale/swscale.h>
}

#include "absl/log/check.h"
#include "common/status.h"

namespace deguv::libav {
namespace {

// Failures come back as statuses; FFmpeg need not print them too.
[[maybe_unused]] const bool kQuiet = (av_log_set_level(AV_LOG_QUIET), true);

}  // namespace

absl::Status Check(int result, std::string_view action) {
  if (result >= 0) return absl::OkStatus();
  std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
  av_strerror(result, reason.data(), reason.size());
  return Invalid("cannot ", action, ": ", reason.data());
}

Owned<AVFrame> NewFrame(AVPixelFormat format, int width, int height) {
  Owned<AVFrame> frame(av_frame_alloc());
  frame->format = format;
  frame->width = width;
  frame->height = height;
  CHECK_EQ(av_frame_get_buffer(frame.get(), 0), 0);
  return frame;
}

Owned<AVFrame> Convert(const AVFrame& frame, AVPixelFormat format, int width, int height) {
  Owned<AVFrame> result = NewFrame(format, width, height);
  const std::unique_ptr<SwsContext, decltype(&sws_freeContext)> scaler(
      sws_getContext(frame.width, frame.height, static_cast<AVPixelFormat>(frame.format), width,
                     height, format,
                     SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP,
                     nullptr, nullptr, nullptr),
      sws_freeContext);
  CHECK(scaler != nullptr);
  sws_scale(scaler.get(), frame.data, frame.linesize, 0, frame.height, result->data,
            result->linesize);
  return result;
}

Owned<AVFrame> ToFrame(const Image& image, const Rectangle& region) {
  Owned<AVFrame> frame = NewFrame(AV_PIX_FMT_RGB24, region.width, region.height);
  av_image_copy_plane(frame->data[0], frame->linesize[0], image.At(region.x, region.y),
                      3 * image.width, 3 * region.width, region.height);
  return frame;
}

Image ToImage(const AVFrame& rgb24) {
  Image image(rgb24.width, rgb24.height);
  av_image_copy_plane(image.rgb.data(), 3 * image.width, rgb24.data[0], rgb24.linesize[0],
                      3 * image.width, image.height);
  return image;
}

}  // namespace deguv::libav
