// Which texture each kind of surface wears, in each scene of `easy`, `medium` and `hard`.
#pragma once

#include <array>

#include "common/config.h"
#include "common/files.h"
#include "sim/environment.h"
#include "sim/render/texture.h"

namespace deguv {

// What a mode does to a part.
enum class Role : uint8_t {
  kFloor,  // From here to kSecondTrim, it takes a texture.
  kWall,
  kTable,
  kObject,
  kLegs,
  kTrim,
  kSecondTrim,
  kRobot,  // Painted in `medium`.
  kOther,  // Tinted.
  kKept,
};
inline constexpr size_t kTexturedRoles = static_cast<size_t>(Role::kRobot);

// Which of RL-ViGen's tables a task follows.
enum class ViGenScenes : uint8_t { kLiftAndDoor, kNut, kPeg };

struct Wardrobe {
  // By scene, then by role. Where there is none, the part keeps its own.
  std::array<std::array<std::shared_ptr<const Texture>, kTexturedRoles>, kScenesPerMode> outfits;
  std::string source = kBuiltIn;
};

// `level` is 0 for easy, 1 for medium and 2 for hard. Of the built-in textures, those that are
// `seen` in training are left out.
absl::StatusOr<Wardrobe> ChooseWardrobe(const Config& config, Appearances appearances, int level,
                                        ViGenScenes scenes, const std::vector<std::string>& seen);

// The built-in ones, all from the robosuite package.
std::vector<std::string> TexturePool(int level, Appearances appearances);
Path RobosuiteTexture(const std::string& name);

absl::StatusOr<std::shared_ptr<const Texture>> LoadTexture(const Path& file);

}  // namespace deguv
