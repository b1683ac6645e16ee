#include "sim/robosuite/modes.h"

#include <map>
#include <mutex>

#include "common/status.h"
#include "media/image_file.h"
#include "sim/robosuite/scene.h"

namespace deguv::robosuite {
namespace {

using Textures = std::vector<std::shared_ptr<const Texture>>;

// The first four take a texture from the mode's pool.
enum class Role : uint8_t { kFloor, kWall, kTable, kObject, kRobot, kOther };

constexpr float kLightSpeed = 0.03;  // Metres per control step, along each axis.
constexpr float kLightLeastX = -2;
constexpr float kLightMostX = 4;
constexpr float kTintShare = 0.2;

absl::StatusOr<std::shared_ptr<const Texture>> LoadTexture(const std::string& file) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const Texture>> loaded;
  const std::scoped_lock lock(mutex);
  auto& texture = loaded[file];
  if (!texture) {
    ASSIGN_OR_RETURN(Image image, ReadImage(Asset("textures/" + file)));
    texture = std::make_shared<Texture>(std::vector{std::move(image)});
  }
  return texture;
}

Role RoleOf(const mjModel& model, int geom, const std::string& object) {
  const char* named = mj_id2name(&model, mjOBJ_GEOM, geom);
  const std::string_view name = named != nullptr ? named : "";
  const std::string_view body = mj_id2name(&model, mjOBJ_BODY, model.geom_bodyid[geom]);
  if (name == "floor") return Role::kFloor;
  if (name.starts_with("wall_")) return Role::kWall;
  if (name == "table_visual") return Role::kTable;
  if (name == object) return Role::kObject;
  return body.starts_with("robot") || body.starts_with("gripper") ? Role::kRobot : Role::kOther;
}

Eigen::Vector3f RandomColour(Random& random) {
  return Eigen::Vector3d{random.Uniform(), random.Uniform(), random.Uniform()}.cast<float>();
}

class TrainMode final : public Mode {
 public:
  void Reset(Random& /*random*/, int /*scene*/, Look& /*look*/) override {}
  void Step(Look& /*look*/) override {}
};

class TestMode final : public Mode {
 public:
  TestMode(std::vector<Role> roles, Textures textures, const EnvironmentOptions& options)
      : roles_(std::move(roles)),
        textures_(std::move(textures)),
        paints_robot_(options.mode == "medium"),
        moves_light_(options.mode != "easy"),
        plays_video_(options.mode == "hard"),
        clips_(DeriveSeed(static_cast<uint64_t>(options.appearances), Stream::kBackground)),
        light_velocity_(options.seed % 2 == 0 ? kLightSpeed : -kLightSpeed) {}

  void Reset(Random& random, int scene, Look& look) override {
    const Eigen::Vector3f robot_colour = RandomColour(random);
    for (size_t geom = 0; geom < roles_.size(); ++geom) {
      Material& material = look.materials[geom];
      const Role role = roles_[geom];
      if (role <= Role::kObject) {
        material.texture = TextureFor(role, scene);
        material.shows_background = plays_video_ && role <= Role::kWall;
      }
      if (role == Role::kRobot) {
        if (paints_robot_) material.colour = robot_colour;
      } else if (material.texture) {
        material.colour.setOnes();
      } else {
        material.colour += kTintShare * (RandomColour(random) - material.colour);
      }
    }
    if (moves_light_) {
      Light& light = look.lights.front();
      light.position = {1, 1, 4};
      light.directional = false;
      light.casts_shadows = true;
    }
    if (plays_video_) look.background = {.clip = DeriveSeed(clips_, Stream::kBackground, scene)};
  }

  void Step(Look& look) override {
    if (moves_light_) {
      Eigen::Vector3f& position = look.lights.front().position;
      if (position.x() > kLightMostX) light_velocity_ = -kLightSpeed;
      if (position.x() < kLightLeastX) light_velocity_ = kLightSpeed;
      position.array() += light_velocity_;
    }
    if (plays_video_) ++look.background->step;
  }

 private:
  // Scenes walk through the pool, and widen the gap between roles at each pass. The table and
  // the object never match.
  [[nodiscard]] std::shared_ptr<const Texture> TextureFor(Role role, size_t scene) const {
    const size_t count = textures_.size();
    const size_t gap = 1 + scene / count % (count - 1);
    return textures_[(scene + gap * static_cast<size_t>(role)) % count];
  }

  const std::vector<Role> roles_;
  const Textures textures_;
  const bool paints_robot_, moves_light_, plays_video_;
  const uint64_t clips_;
  float light_velocity_;  // Carries over from one episode to the next.
};

}  // namespace

std::vector<std::string> ModeNames() {
  if (!HasCodecs()) return {"train"};  // The others read textures.
  return {"train", "easy", "medium", "hard"};
}

std::vector<std::string> TexturePool(const std::string& mode, Appearances appearances) {
  if (appearances == Appearances::kValidation) {
    if (mode == "easy") return {"white-plaster.png", "plywood-4k.jpg", "glass.png"};
    if (mode == "medium")
      return {"plaster-wall-4k.jpg", "steel-scratched.png", "yellow-plaster.png"};
    return {"soda.png", "bread.png"};
  }
  if (mode == "easy") {
    return {"green-wood.png",     "gray-felt.png",     "light-wood.png",
            "blue-wood.png",      "dirt.png",          "pink-plaster.png",
            "gray-woodgrain.png", "cream-plaster.png", "gray-plaster.png"};
  }
  if (mode == "medium") {
    return {"white-bricks.png", "wood-varnished-panels.png", "metal.png", "dark-wood.png",
            "clay.png"};
  }
  return {"cereal.png", "wood-tiles.png", "can.png", "lemon.png", "brass-ambra.png"};
}

absl::StatusOr<std::unique_ptr<Mode>> MakeMode(const mjModel& visual, const std::string& object,
                                               const EnvironmentOptions& options) {
  if (options.mode == "train") return std::make_unique<TrainMode>();
  std::vector<Role> roles(visual.ngeom);
  for (int geom = 0; geom < visual.ngeom; ++geom) roles[geom] = RoleOf(visual, geom, object);
  Textures textures;
  for (const std::string& file : TexturePool(options.mode, options.appearances)) {
    ASSIGN_OR_RETURN(textures.emplace_back(), LoadTexture(file));
  }
  return std::make_unique<TestMode>(std::move(roles), std::move(textures), options);
}

}  // namespace deguv::robosuite
