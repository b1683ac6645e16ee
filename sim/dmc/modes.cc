#include "sim/dmc/modes.h"

#include <algorithm>
#include <bit>

#include "common/status.h"
#include "sim/dmc/distractions.h"
#include "sim/dmc/palettes.h"
#include "sim/effects/video.h"
#include "sim/model.h"

namespace deguv::dmc {
namespace {

constexpr int kEasyClips = 10;
constexpr int kHardClips = 100;

std::vector<int> GeomsOf(const mjModel& visual, const std::string& material) {
  const int id = IdOf(visual, mjOBJ_MATERIAL, material);
  std::vector<int> geoms;
  for (int geom = 0; geom < visual.ngeom; ++geom) {
    if (visual.geom_matid[geom] == id) geoms.push_back(geom);
  }
  return geoms;
}

// One of the palettes for each episode.
class Recolouring final : public Effect {
 public:
  Recolouring(const mjModel& visual, std::vector<Palette> palettes)
      : palettes_(std::move(palettes)),
        floor_(GeomsOf(visual, "grid").front()),
        body_(GeomsOf(visual, "self")),
        grid_(FacesOf(visual, IdOf(visual, mjOBJ_TEXTURE, "grid"))) {}

  absl::Status Reset(const Opening& opening, Look& look) override {
    const Palette& palette = palettes_[opening.random.Below(palettes_.size())];
    for (const int geom : body_) look.materials[geom].colour = palette.body;
    look.sky_tint = palette.sky.cwiseQuotient(UsualPalette().sky);
    std::vector<Image> grid = grid_;
    Image& squares = grid.front();
    const uint8_t dark = *squares.At(1, 1);
    for (int y = 1; y + 1 < squares.height; ++y) {  // The edge keeps its colour.
      for (int x = 1; x + 1 < squares.width; ++x) {
        const Eigen::Vector3f& colour =
            *squares.At(x, y) == dark ? palette.dark_floor : palette.light_floor;
        for (int c = 0; c < 3; ++c) squares.At(x, y)[c] = static_cast<uint8_t>(255 * colour[c]);
      }
    }
    look.materials[floor_].texture = std::make_shared<Texture>(grid);
    return absl::OkStatus();
  }

 private:
  const std::vector<Palette> palettes_;
  const int floor_;
  const std::vector<int> body_;
  const std::vector<Image> grid_;
};

int DavisClips(double intensity) {
  if (intensity >= 0.3) return 60;
  return std::clamp(2 * static_cast<int>(std::ceil(intensity / 0.05 - 1e-9)), 2, 8);
}

absl::StatusOr<Mode> Distract(const mjModel& visual, float floor_opacity, const Config& config,
                              Appearances appearances) {
  if (config.intensity == 0) return Mode();
  ASSIGN_OR_RETURN(Playlist playlist, ChoosePlaylist(config, appearances, Published::kDavis,
                                                     DavisClips(config.intensity)));
  Mode mode{.pictures = playlist.source};
  // The camera sees two fifths of a side of the sky box. Generated clips have less detail to show.
  const int side = std::bit_floor(static_cast<unsigned>(std::max(config.image_size, 64))) *
                   (playlist.files.empty() ? 1 : 4);
  const auto as_sky = [=, floor = GeomsOf(visual, "grid").front()](Image picture, Look& look) {
    look.sky = std::make_shared<Texture>(std::vector{std::move(picture)});
    // OpenGL draws what is transparent twice.
    look.materials[floor].see_through = (1 - floor_opacity) * (1 - floor_opacity);
  };
  mode.effects.push_back(
      PlayVideo({std::move(playlist), side, kHorizon, kStepsPerChange, /*wanders=*/true, as_sky}));
  mode.effects.push_back(WanderingCamera(config.intensity));
  mode.effects.push_back(WanderingColours(visual, config.intensity));
  return mode;
}

}  // namespace

absl::StatusOr<Mode> MakeMode(const mjModel& visual, float floor_opacity, const Config& config,
                              const EnvironmentOptions& options) {
  const std::string& name = options.mode;
  if (name == "distracting_cs") return Distract(visual, floor_opacity, config, options.appearances);
  const bool hard = name.ends_with("_hard");
  Mode mode;
  if (name.starts_with("color_")) {
    const bool published = !config.dmc_gb.empty() && options.appearances == Appearances::kTest;
    if (published) mode.pictures = "DMC-GB";
    ASSIGN_OR_RETURN(std::vector<Palette> palettes,
                     published ? Within("dmc_gb", ReadPalettes(config.dmc_gb, name))
                               : DrawPalettes(hard, options.appearances));
    mode.effects.push_back(std::make_unique<Recolouring>(visual, std::move(palettes)));
  } else if (name.starts_with("video_")) {
    ASSIGN_OR_RETURN(Playlist playlist,
                     ChoosePlaylist(config, options.appearances,
                                    hard ? Published::kDmcHard : Published::kDmcEasy,
                                    hard ? kHardClips : kEasyClips));
    mode.pictures = playlist.source;
    mode.effects.push_back(
        PlayVideo({.playlist = std::move(playlist),
                   .side = config.image_size,
                   .horizon = kHorizon,
                   .steps_per_frame = config.action_repeat,
                   .show = AsBackground(hard ? GeomsOf(visual, "grid") : std::vector<int>())}));
  }
  return mode;
}

}  // namespace deguv::dmc
