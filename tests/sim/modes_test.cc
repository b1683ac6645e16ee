#include <set>

#include "sim/effects/wardrobe.h"
#include "tests/sim/playing.h"

namespace deguv {
namespace {

std::vector<std::string> MujocoTasks() {
  std::vector<std::string> names = {DEGUV_EXAMPLES "/ur5e-grasp/task.yaml"};
  for (const TaskInfo& task : Tasks()) {
    if (task.modes.size() > 1) names.push_back(task.name);
  }
  return names;
}

bool ChangesDepth(const std::string& mode) {
  return mode.starts_with("cam-") || mode == "depth-noise" || mode == "clutter" ||
         mode == "distracting_cs";
}

TEST(ModesTest, EachChangesThePictureAndNothingElse) {
  for (const std::string& name : MujocoTasks()) {
    const Playground playground(name);
    const auto train = playground.Play(*playground.Make(), 5);
    for (const std::string& mode : playground.task.AllModes()) {
      if (mode == "train") continue;
      SCOPED_TRACE(absl::StrCat(name, " ", mode));
      const auto other = playground.Play(*playground.Make({.mode = mode}), 5);
      EXPECT_EQ(other.rewards, train.rewards);
      EXPECT_EQ(other.positions, train.positions);
      EXPECT_EQ(other.frame.colour == train.frame.colour, mode == "depth-noise");
      EXPECT_EQ(other.frame.depth != train.frame.depth, ChangesDepth(mode));
    }
  }
}

TEST(ModesTest, ASeedGivesOnePictureWhateverWasDrawnBefore) {
  for (const std::string& name : MujocoTasks()) {
    const Playground playground(name);
    for (const std::string& mode : playground.task.AllModes()) {
      SCOPED_TRACE(absl::StrCat(name, " ", mode));
      const auto used = playground.Make({.mode = mode});
      const auto first = playground.Play(*used, 1, 3, /*render_always=*/true);
      const auto again = playground.Play(*used, 2, 4, /*render_always=*/true);
      const auto fresh = playground.Play(*playground.Make({.mode = mode}), 2, 4);
      EXPECT_EQ(again.positions, fresh.positions);
      EXPECT_TRUE(again.frame.colour == fresh.frame.colour);
      EXPECT_TRUE(again.frame.depth == fresh.frame.depth);
      EXPECT_FALSE(again.frame.colour == first.frame.colour);
    }
  }
}

TEST(ModesTest, EverySceneAndSetOfAppearancesLooksDifferent) {
  for (const char* name : {"robosuite/Lift", "robosuite/Door", "robosuite/NutAssemblyRound"}) {
    const Playground playground(name);
    std::set<std::vector<uint8_t>> pictures;
    for (const char* mode : {"easy", "medium", "hard"}) {
      const auto test = playground.Make({.mode = mode});
      for (int scene = 0; scene < kScenesPerMode; ++scene)
        EXPECT_TRUE(pictures.insert(playground.Play(*test, 5, scene).frame.colour).second)
            << name << mode << scene;
      const auto validation =
          playground.Make({.mode = mode, .appearances = Appearances::kValidation});
      EXPECT_TRUE(pictures.insert(playground.Play(*validation, 5).frame.colour).second);
    }
  }
}

TEST(ModesTest, NoTextureServesTwoModesOrBothSets) {
  std::set<std::string> used = {"ceramic.png", "light-gray-floor-tile.png",
                                "light-gray-plaster.png", "red-wood.png"};
  for (int level = 0; level < 3; ++level) {
    for (const Appearances set : {Appearances::kTest, Appearances::kValidation}) {
      for (const std::string& file : TexturePool(level, set))
        EXPECT_TRUE(used.insert(file).second) << file;
    }
  }
}

TEST(ModesTest, ATextureThatTrainingShowsIsNotScoredOn) {
  const auto seen = LoadTexture(RobosuiteTexture("dark-wood.png")).value();
  const auto wears = [&](const std::vector<std::string>& excluded) {
    const Wardrobe wardrobe = ChooseWardrobe({}, Appearances::kTest, 1, {}, excluded).value();
    return std::ranges::any_of(
        wardrobe.outfits, [&](const auto& outfit) { return std::ranges::count(outfit, seen); });
  };
  EXPECT_TRUE(wears({}));
  EXPECT_FALSE(wears({"dark-wood.png"}));
}

TEST(ModesTest, DepthNoiseIsAStereoCamerasAndGrowsWithDistance) {
  const Playground playground("robosuite/Lift", {{"image_size", "84"}});
  const auto clean = playground.Play(*playground.Make(), 3).frame.depth;
  const auto noisy = playground.Play(*playground.Make({.mode = "depth-noise"}), 3).frame.depth;
  double holes = 0;
  std::array<double, 2> squares{}, counts{};  // Near and far.
  for (size_t i = 0; i < clean.size(); ++i) {
    holes += noisy[i] == 0 ? 1 : 0;
    if (noisy[i] == 0) continue;
    // In pixels of disparity: the matching error and the steps together.
    const double error = 30'000.0 / noisy[i] - 30'000.0 / clean[i];
    squares[clean[i] > 1500 ? 1 : 0] += error * error;
    ++counts[clean[i] > 1500 ? 1 : 0];
  }
  EXPECT_THAT(holes / clean.size(), testing::AllOf(testing::Gt(0.01), testing::Lt(0.15)));
  for (const int far : {0, 1}) EXPECT_NEAR(std::sqrt(squares[far] / counts[far]), 0.155, 0.02);
}

TEST(ModesTest, ClutterShowsAndHidesNothingOfTheCube) {
  const Playground playground("robosuite/Lift", {{"image_size", "84"}});
  const auto clean = playground.Make();
  const auto cluttered = playground.Make({.mode = "clutter"});
  for (int seed = 0; seed < 20; ++seed) {
    Frame before(84), after(84);
    ASSERT_OK(clean->Reset(seed, 0));
    ASSERT_OK(cluttered->Reset(seed, 0));
    clean->Render(before);
    cluttered->Render(after);
    int changed = 0;
    for (size_t i = 0; i < before.pixels(); ++i) {
      if (before.geoms[i] == after.geoms[i]) continue;
      ++changed;
      EXPECT_LE(after.depth[i], 1.01 * before.depth[i]);  // A mean over other rays.
      EXPECT_LT(before.colour[i], 1.5 * before.colour[before.pixels() + i] + 10);  // Not red.
    }
    EXPECT_GT(changed, 100) << seed;
  }
}

}  // namespace
}  // namespace deguv
