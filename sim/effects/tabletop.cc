#include "sim/effects/tabletop.h"

#include <cmath>
#include <numbers>

#include "common/status.h"
#include "sim/effects/camera.h"
#include "sim/effects/clutter.h"
#include "sim/effects/depth_noise.h"
#include "sim/effects/video.h"

namespace deguv {
namespace {

constexpr float kLightSpeed = 0.03;  // Metres per control step, along each axis.
constexpr float kLightLeastX = -2;
constexpr float kLightMostX = 4;
constexpr float kTintShare = 0.2;

class Dressing final : public Effect {
 public:
  Dressing(std::vector<Role> roles, Wardrobe wardrobe, bool paints_robot)
      : roles_(std::move(roles)), wardrobe_(std::move(wardrobe)), paints_robot_(paints_robot) {}

  absl::Status Reset(const Opening& opening, Look& look) override {
    const auto& outfit = wardrobe_.outfits[opening.scene % kScenesPerMode];
    const Eigen::Vector3f robot_colour = UniformVector(opening.random, 0, 1);
    for (size_t geom = 0; geom < roles_.size(); ++geom) {
      Material& material = look.materials[geom];
      const Role role = roles_[geom];
      if (role == Role::kRobot && paints_robot_) material.colour = robot_colour;
      if (role == Role::kRobot || role == Role::kKept) continue;
      if (role != Role::kOther && outfit[static_cast<size_t>(role)]) {
        if (!material.texture) material.cube_mapped = true;
        material.texture = outfit[static_cast<size_t>(role)];
      }
      if (material.texture) {
        material.colour.setOnes();
      } else {
        material.colour += kTintShare * (UniformVector(opening.random, 0, 1) - material.colour);
      }
    }
    return absl::OkStatus();
  }

 private:
  const std::vector<Role> roles_;
  const Wardrobe wardrobe_;
  const bool paints_robot_;
};

// Replaces the scene's first light.
class MovingSpotlight final : public Effect {
 public:
  explicit MovingSpotlight(bool rises) : rises_(rises) {}

  absl::Status Reset(const Opening& /*opening*/, Look& look) override {
    look.lights.resize(std::max<size_t>(1, look.lights.size()));
    look.lights.front() = {.position = {1, 1, 4},
                           .direction = Eigen::Vector3f(-0.2, -0.2, -1).normalized(),
                           .ambient = Eigen::Vector3f::Zero(),
                           .diffuse = Eigen::Vector3f::Constant(0.7),
                           .specular = Eigen::Vector3f::Constant(0.3),
                           .directional = false,
                           .casts_shadows = true,
                           .cutoff_cosine = std::cos(std::numbers::pi_v<float> / 4),
                           .exponent = 10};
    velocity_ = rises_ ? kLightSpeed : -kLightSpeed;
    return absl::OkStatus();
  }

  void Step(Look& look) override {
    Eigen::Vector3f& position = look.lights.front().position;
    if (position.x() > kLightMostX) velocity_ = -kLightSpeed;
    if (position.x() < kLightLeastX) velocity_ = kLightSpeed;
    position.array() += velocity_;
  }

 private:
  const bool rises_;
  float velocity_ = 0;
};

absl::StatusOr<Mode> Redecorate(int level, const Tabletop& tabletop, const Config& config,
                                const EnvironmentOptions& options) {
  ASSIGN_OR_RETURN(Wardrobe wardrobe, ChooseWardrobe(config, options.appearances, level,
                                                     tabletop.vigen_scenes, tabletop.seen));
  Mode mode{.pictures = wardrobe.source};
  mode.effects.push_back(
      std::make_unique<Dressing>(tabletop.roles, std::move(wardrobe), level == 1));
  if (level >= 1) mode.effects.push_back(std::make_unique<MovingSpotlight>(options.seed % 2 == 0));
  if (level < 2) return mode;

  ASSIGN_OR_RETURN(Playlist playlist, ChoosePlaylist(config, options.appearances,
                                                     Published::kRlViGen, kScenesPerMode));
  if (playlist.source != mode.pictures) absl::StrAppend(&mode.pictures, " and ", playlist.source);
  std::vector<int> room;
  for (int geom = 0; geom < std::ssize(tabletop.roles); ++geom) {
    if (tabletop.roles[geom] <= Role::kWall) room.push_back(geom);
  }
  mode.effects.push_back(PlayVideo({.playlist = std::move(playlist),
                                    .side = config.image_size,
                                    .horizon = tabletop.horizon,
                                    .show = AsBackground(std::move(room))}));
  return mode;
}

}  // namespace

std::vector<std::string> TabletopModes() { return {"train", "easy", "medium", "hard"}; }

std::vector<std::string> FurtherTabletopModes() {
  return {"cam-easy", "cam-hard", "depth-noise", "clutter"};
}

absl::StatusOr<Mode> MakeTabletopMode(const Tabletop& tabletop, const Config& config,
                                      const EnvironmentOptions& options) {
  const std::string& name = options.mode;
  if (name == "easy") return Redecorate(0, tabletop, config, options);
  if (name == "medium") return Redecorate(1, tabletop, config, options);
  if (name == "hard") return Redecorate(2, tabletop, config, options);
  Mode mode;
  if (name == "cam-easy") mode.effects.push_back(MisplaceCamera(0.12, 0.12, 10));
  if (name == "cam-hard") mode.effects.push_back(MisplaceCamera(0.16, 0.16, 20));
  if (name == "depth-noise") mode.effects.push_back(AddDepthNoise(1));
  if (name == "clutter") mode.effects.push_back(AddClutter());
  return mode;
}

}  // namespace deguv
