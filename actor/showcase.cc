#include "actor/showcase.h"

#include "common/status.h"
#include "media/image_file.h"
#include "media/video_writer.h"

namespace deguv {
namespace {

constexpr int kFrames = 120;
constexpr int kFramesPerSecond = 20;
constexpr int kPanelPixels = 160;  // At least.
constexpr int kGap = 4;

using Row = std::array<Image, 4>;

// From [1 or 3, H, W] between 0 and 1.
Image ToImage(const Tensor& values) {
  const Tensor bytes =
      values.expand({3, -1, -1}).clamp(0, 1).mul(255).round().to(at::kByte).contiguous();
  return FromPlanes({bytes.data_ptr<uint8_t>(), bytes.nbytes()}, static_cast<int>(bytes.size(1)));
}

Row Panels(const Moment& moment, double typical_depth) {
  const auto& [frame, mask, subjects] = moment;
  const Tensor colour = at::tensor(frame.colour).view({3, frame.size, frame.size}) / 255;
  return {ToImage(colour), FromDepth(frame.depth, frame.size, typical_depth), ToImage(mask),
          ToImage(colour * mask)};
}

}  // namespace

absl::Status WriteShowcase(const Candidate& candidate, const std::vector<std::string>& modes,
                           const Path& folder, const std::stop_token& stop) {
  std::vector<std::vector<Row>> films;  // By mode, then by decision.
  for (const std::string& mode : modes) {
    std::vector<Row>& film = films.emplace_back();
    const auto record = [&](const Moment& seen) {
      film.push_back(Panels(seen, candidate.config.depth_centre));
    };
    RETURN_IF_ERROR(
        PlayEpisode(candidate, mode, 0, std::min(kFrames, candidate.task.horizon), record, stop)
            .status());
  }

  const int size = candidate.config.image_size;
  const int zoom = (kPanelPixels + 2 * size - 1) / (2 * size) * 2;  // Even, as the video needs.
  const int pitch = size * zoom + kGap;
  const auto sheet = [&](size_t decision) {
    Image canvas(pitch * static_cast<int>(Row().size()) + kGap,
                 pitch * static_cast<int>(films.size()) + kGap);
    std::ranges::fill(canvas.rgb, 255);
    int y = kGap;
    for (const std::vector<Row>& film : films) {
      int x = kGap;
      for (const Image& panel : film[std::min(decision, film.size() - 1)]) {
        Paste(panel, x, y, zoom, canvas);
        x += pitch;
      }
      y += pitch;
    }
    return canvas;
  };
  const int decisions = static_cast<int>(films.front().size());
  RETURN_IF_ERROR(WritePng(folder / "masks.png", sheet(decisions / 8)));
  if (!CanWriteVideo()) return absl::OkStatus();
  return WriteVideo(folder / "masks.mp4", decisions,
                    std::max(1, kFramesPerSecond / candidate.config.action_repeat), sheet);
}

}  // namespace deguv
