#include "sim/effects/wardrobe.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/cache.h"
#include "media/image_file.h"
#include "sim/composing.h"

namespace deguv {
namespace {

using Files = std::array<std::array<Path, kTexturedRoles>, kScenesPerMode>;

constexpr int kLargestSide = 512;
constexpr int kLevels = 3;

// RL-ViGen's choices: for each of ViGenScenes, a row for each level. A row has ten scenes, each
// with its roles in order. Numbers are the textures that it adds, letters are robosuite's, and '-'
// none.
constexpr std::array<std::string_view, 9> kViGenScenes = {
    "3/5/2/4/M/M R/W/4/D/S/U 2/G/F/R/U/A G/F/D/2/S/S W/5/B/1/M/U 5/R/3/G/U/M F/D/4/2/U/U "
    "3/W/D/G/U/U 1/B/3/G/M/M 4/3/B/D/M/U",
    "23/10/16/19/U/U 19/22/7/9/U/A 16/20/K/7/M/S 7/9/10/19/U/A K/20/6/24/S/A P/14/8/11/M/U "
    "17/19/10/18/U/S 10/15/22/12/M/M 12/25/14/19/U/U 8/15/9/13/S/M",
    "-/-/34/37/U/U -/-/30/36/U/S -/-/34/31/S/S -/-/35/32/M/A -/-/29/39/M/S -/-/37/32/S/S "
    "-/-/30/37/U/M -/-/31/34/S/U -/-/34/32/U/M -/-/27/29/S/M",
    "2/1/G/-/S/B/M F/B/W/-/S/B/A 1/4/5/-/S/R/B F/1/R/-/U/G/M D/B/5/-/S/A/M 1/B/F/-/U/A/R "
    "2/G/F/-/S/B/R 3/F/B/-/S/G/U F/D/2/-/U/R/B W/2/R/-/S/B/M",
    "13/16/11/-/U/G/A 9/13/K/-/S/R/B 9/16/6/-/M/A/M P/22/9/-/S/M/G 10/20/7/-/U/M/R "
    "10/24/14/-/U/B/R 22/21/15/-/U/G/U 7/K/10/-/S/G/R 17/18/21/-/S/G/B 13/23/K/-/S/R/A",
    "-/-/38/-/S/G/R -/-/33/-/M/B/R -/-/35/-/S/G/B -/-/28/-/U/G/M -/-/40/-/U/R/B -/-/32/-/S/M/G "
    "-/-/29/-/S/M/U -/-/36/-/U/U/R -/-/37/-/U/G/U -/-/39/-/M/U/G",
    "3/W W/3 F/B G/D F/5 D/B 5/R 1/3 W/1 B/W",
    "8/11 15/K 19/10 20/17 21/10 P/7 14/12 22/12 16/10 17/7",
    "-/- -/- -/- -/- -/- -/- -/- -/- -/- -/-",
};
const std::map<std::string_view, std::string> kLetters = {
    {"A", "brass-ambra"},   {"B", "blue-wood"},
    {"D", "dirt"},          {"F", "gray-felt"},
    {"G", "green-wood"},    {"K", "white-bricks"},
    {"M", "metal"},         {"P", "wood-varnished-panels"},
    {"R", "red-wood"},      {"S", "steel-scratched"},
    {"U", "steel-brushed"}, {"W", "gray-woodgrain"}};

absl::StatusOr<const std::vector<Path>*> ImagesIn(const std::string& folder) {
  static Cache<std::vector<Path>> found;
  return found.Get(folder, [&] { return FindImages(folder); });
}

// Scenes walk through the pool, and widen the gap between roles at each pass. The table and the
// object never match, unless there is only one texture.
Files Deal(const std::vector<Path>& pool, size_t first_scene) {
  Files files;
  for (size_t i = 0; i < files.size(); ++i) {
    const size_t scene = first_scene + i;
    const size_t gap = 1 + scene / pool.size() % std::max<size_t>(1, pool.size() - 1);
    for (size_t role = 0; role < kTexturedRoles; ++role)
      files[i][role] = pool[(scene + gap * role) % pool.size()];
  }
  return files;
}

absl::StatusOr<Files> ViGenFiles(const std::string& root, int level, ViGenScenes scenes) {
  ASSIGN_OR_RETURN(const std::vector<Path>* images, ImagesIn(root));
  Files files;
  auto* outfit = files.begin();
  for (const auto scene :
       absl::StrSplit(kViGenScenes[kLevels * static_cast<int>(scenes) + level], ' ')) {
    auto* file = (outfit++)->begin();
    for (const std::string_view word : absl::StrSplit(scene, '/')) {
      if (int number = 0; absl::SimpleAtoi(word, &number)) {
        const std::string stem = absl::StrFormat("custom%02d", number);
        const auto found = std::ranges::find_if(*images, [&](const Path& path) {
          return absl::EqualsIgnoreCase(path.stem().string(), stem);
        });
        if (found == images->end()) return Invalid(root, " has no texture ", stem, ".png");
        *file = *found;
      } else if (word != "-") {
        *file = RobosuiteTexture(kLetters.at(word) + ".png");
      }
      ++file;
    }
  }
  return files;
}

absl::StatusOr<Wardrobe> Load(const absl::StatusOr<Files>& files, const std::string& source) {
  RETURN_IF_ERROR(files.status());
  Wardrobe wardrobe{.source = source};
  for (size_t scene = 0; scene < files->size(); ++scene) {
    for (size_t role = 0; role < kTexturedRoles; ++role) {
      if ((*files)[scene][role].empty()) continue;
      ASSIGN_OR_RETURN(wardrobe.outfits[scene][role], LoadTexture((*files)[scene][role]));
    }
  }
  return wardrobe;
}

}  // namespace

absl::StatusOr<Wardrobe> ChooseWardrobe(const Config& config, Appearances appearances, int level,
                                        ViGenScenes scenes, const std::vector<std::string>& seen) {
  if (const std::string& own = config.texture_folder;
      !own.empty() && appearances == Appearances::kTest) {
    ASSIGN_OR_RETURN(const std::vector<Path>* images, Within("texture_folder", ImagesIn(own)));
    return Within("texture_folder",
                  Load(Deal(*images, level * kScenesPerMode), "textures in " + own));
  }
  if (!config.rl_vigen.empty() && appearances == Appearances::kTest)
    return Within("rl_vigen", Load(ViGenFiles(config.rl_vigen, level, scenes), "RL-ViGen"));
  std::vector<Path> pool;
  for (const std::string& name : TexturePool(level, appearances)) {
    if (std::ranges::count(seen, name) == 0) pool.push_back(RobosuiteTexture(name));
  }
  return Load(Deal(pool, 0), kBuiltIn);
}

std::vector<std::string> TexturePool(int level, Appearances appearances) {
  if (appearances == Appearances::kValidation) {
    if (level == 0) return {"white-plaster.png", "plywood-4k.jpg", "glass.png"};
    if (level == 1) return {"plaster-wall-4k.jpg", "steel-scratched.png", "yellow-plaster.png"};
    return {"soda.png", "bread.png"};
  }
  if (level == 0) {
    return {"green-wood.png",     "gray-felt.png",     "light-wood.png",
            "blue-wood.png",      "dirt.png",          "pink-plaster.png",
            "gray-woodgrain.png", "cream-plaster.png", "gray-plaster.png"};
  }
  if (level == 1) {
    return {"white-bricks.png", "wood-varnished-panels.png", "metal.png", "dark-wood.png",
            "clay.png"};
  }
  return {"cereal.png", "wood-tiles.png", "can.png", "lemon.png", "brass-ambra.png"};
}

Path RobosuiteTexture(const std::string& name) {
  return AssetsFolder() / "robosuite/models/assets/textures" / name;
}

absl::StatusOr<std::shared_ptr<const Texture>> LoadTexture(const Path& file) {
  static Cache<Texture> textures;
  const auto read = [&]() -> absl::StatusOr<std::vector<Image>> {
    ASSIGN_OR_RETURN(const Image image, ReadImage(file));
    return std::vector{
        Resize(image, {0, 0, image.width, image.height}, kLargestSide, kLargestSide)};
  };
  ASSIGN_OR_RETURN(const Texture* texture, textures.Get(file, read));
  return std::shared_ptr<const Texture>(std::shared_ptr<void>(), texture);  // The cache owns it.
}

}  // namespace deguv
