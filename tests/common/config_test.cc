#include "common/config_keys.h"
#include "common/presets.h"
#include "common/table.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

TEST(ConfigTest, SettingsOverrideThePresetWhateverTheirOrder) {
  const Config config = TestConfig("{batch_size: 7, preset: paper}");
  EXPECT_EQ(config.batch_size, 7);
  EXPECT_EQ(config.image_size, 84);
  EXPECT_EQ(TestConfig().image_size, 32);
}

TEST(ConfigTest, ABudgetReplacesThePresets) {
  EXPECT_GT(TestConfig().frames, 0);
  EXPECT_EQ(TestConfig("minutes: 2").frames, 0);
  EXPECT_EQ(TestConfig("{minutes: 2, frames: 50}").frames, 50);
}

TEST(ConfigTest, FilesAsPeopleSaveThemGiveTheSameResult) {
  const std::string clean =
      ToYaml(TestConfig("frames: 1000000\nmask_first: true\npreset: quick\n"));
  for (const char* typed : {"\xEF\xBB\xBF"
                            "frames: 1000000\r\nmask_first: true\r\n",
                            "FRAMES: 1e6\nMask-First: Yes\npreset: Quick",
                            "---\n# A note.\nframes: '1_000_000'  \n\nmask_first: ON\n...\n",
                            "# Old Mac line ends.\rframes: 1.0E+6\rmask_first: 1"}) {
    EXPECT_EQ(ToYaml(TestConfig(typed)), clean) << typed;
  }
}

TEST(ConfigTest, MistakesAreNamed) {
  for (const auto& [yaml, words] :
       Settings{{"\nbatchsize: 3", "line 2: unknown key 'batchsize'; did you mean 'batch_size'?"},
                {"algorithm: degov", "did you mean 'deguv'?"},
                {"discount: 1.5", "discount: 1.5 is out of range; it must be from 0 to 1"},
                {"discount: nan", "not a number"},
                {"discount: 0,9", "not a number"},
                {"discount:", "not a number"},
                {"batch_size: 2.5", "not a whole number"},
                {"mask_first: maybe", "neither true nor false"},
                {"seed: 1\nSEED: 2", "set twice"},
                {"seed: {a: 1}", "expected a value"},
                {"- 1", "key: value"},
                {"seed: [1", "line 1"},
                {"{preset: paper, image_size: 10}", "too small for encoder layer 3"},
                {"encoder_strides: [1]", "one number each"},
                {"masker_kernels: [2, 1]", "must be odd"},
                {"{algorithm: svea, mask_prior: 1}", "mask_prior needs a masker"},
                {"frames: 0", "frames or minutes"},
                {"strong_augmentation: none", "needs a strong_augmentation"},
                {"crop: 4", "both move the picture"},
                {"{encoder: vit, vit_patch: 5}", "must divide image_size"},
                {"{encoder: vit, separate_layers: 1}", "has none"},
                {"{algorithm: madi, encoder_input: depth}", "no colour"},
                {"{algorithm: drqv2, entropy_in_target: true}", "needs head=sac"},
                {"{algorithm: curl, shift: 0}", "needs a shift or a crop"},
                {"{algorithm: svea, critic_streams: clean}", "nothing would see"},
                {"critic_streams: clean", "must be both"},
                {"mask_twice: true", "and mask_first"},
                {"strong_augmentation: moving_overlay", "frame_stack must be above 1"}}) {
    EXPECT_THAT(ParseConfig(yaml), FailsSaying(words)) << yaml;
  }
  EXPECT_FALSE(ParseConfig(std::string(100'000, '[')).ok());
}

TEST(ConfigTest, YamlRoundTripsExactly) {
  Random random(1);
  for (const char* folder :
       {"", "a: b # c", "null", "'quoted' \"twice\"", "[1, 2]", "caf\xC3\xA9\\n", "~"}) {
    Config config = TestConfig();
    config.overlay_folder = folder;
    config.discount = random.Uniform();
    config.learning_rate = std::pow(10, random.Uniform(-12, 0));
    const Config read = TestConfig(ToYaml(config));
    EXPECT_EQ(read.overlay_folder, folder);
    EXPECT_EQ(read.discount, config.discount);
    EXPECT_EQ(ToYaml(read), ToYaml(config));
  }
}

TEST(ConfigTest, EveryAlgorithmHasEveryPresetInEverySetUpAndEncoder) {
  for (const Algorithm& algorithm : Algorithms()) {
    for (const Preset& preset : Presets()) {
      for (const char* setup : {"robosuite", "dmc", "ur5"}) {
        Settings settings = {
            {"algorithm", algorithm.name}, {"preset", preset.name}, {"setup", setup}};
        const Config config = MakeConfig(settings).value();
        EXPECT_EQ(ToYaml(TestConfig(ToYaml(config))), ToYaml(config));
        settings.insert(settings.end(), {{"encoder", "vit"}, {"separate_layers", "0"}});
        ASSERT_OK(MakeConfig(settings).status());
      }
    }
  }
}

TEST(ConfigTest, APartBringsItsOwnSizesAndATaskCannotChangeAnAlgorithmsParts) {
  EXPECT_THAT(TestConfig("{preset: paper, masker: rgb}").masker_channels,
              testing::ElementsAre(32, 32));
  EXPECT_EQ(MakeConfig({{"algorithm", "drq"}}, {.quick = "strong_augmentation: jitter"})
                ->strong_augmentation,
            "none");
}

TEST(ConfigTest, WhatAnEarlierReleaseStoredKeepsItsMeaningWhateverThePresetIsNow) {
  for (const auto& [age, preset] : {std::pair(ConfigKey::kFirst, "paper"),
                                    {ConfigKey::kFirst, "quick"},
                                    {ConfigKey::kLater, "quick"}}) {
    const Config then{.preset = preset};
    std::string stored;
    for (const ConfigKey& key : ConfigKeys()) {
      if (key.age <= age) absl::StrAppend(&stored, key.name, ": ", key.Get(then), "\n");
    }
    EXPECT_EQ(ToYaml(MakeConfig(ParseSettings(stored).value(), {.always = "setup: dmc"}).value()),
              ToYaml(then));
  }
}

TEST(ConfigTest, TheMaskPriorIsOnOnlyWhereDepthIsSteady) {
  for (const char* yaml : {"", "preset: fast", "task: robosuite/TwoArmPegInHole"})
    EXPECT_GT(TestConfig(yaml).mask_prior, 0) << yaml;
  for (const char* yaml : {"camera_shift: 0.01", "depth_noise: 1", "train_mode: clutter",
                           "algorithm: madi", "encoder_input: depth", "preset: paper"})
    EXPECT_EQ(TestConfig(yaml).mask_prior, 0) << yaml;
}

TEST(ConfigTest, LiftRedIsNeverRecoloured) {
  for (const std::string algorithm : {"deguv", "madi", "svea"}) {
    EXPECT_EQ(TestConfig("task: robosuite/LiftRed\nalgorithm: " + algorithm).strong_augmentation,
              "overlay");
  }
  EXPECT_EQ(TestConfig("{task: robosuite/LiftRed, encoder_input: depth}").strong_augmentation,
            "none");
}

TEST(ConfigTest, TheControlSuiteCentresColoursForEveryAlgorithm) {
  for (const Algorithm& algorithm : Algorithms()) {
    const Config config = TestConfig("setup: dmc\nalgorithm: " + algorithm.name);
    EXPECT_EQ(config.colour_offset, -0.3);
    EXPECT_EQ(config.mask_prior, algorithm.name == "deguv" ? 100 : 0);
  }
  EXPECT_EQ(TestConfig("{setup: dmc, camera_turn: 0.1}").mask_prior, 0);
}

TEST(TableTest, GainsColumnsAndIgnoresARowInProgress) {
  const ScratchFolder folder;
  std::ofstream(folder / "t.csv") << "\xEF\xBB\xBF"
                                     "frames,z\r\n1,2\r\n";
  ASSERT_OK(AppendRow(folder / "t.csv", {{"frames", 123'456'789'012}, {"a", 0.5}}));
  ASSERT_OK(AppendRow(folder / "t.csv", {{"frames", 3}, {"z", 4}}));
  EXPECT_EQ(*ReadFile(folder / "t.csv", 100), "frames,z,a\n1,2,\n123456789012,,0.5\n3,4,\n");
  std::ofstream(folder / "t.csv", std::ios::app) << "5,";
  EXPECT_EQ(ReadTable(folder / "t.csv")->rows.size(), 3);
  std::ofstream(folder / "t.csv", std::ios::app) << "x,\n";
  EXPECT_THAT(ReadTable(folder / "t.csv"), FailsSaying("line 5: 'x' is not a number"));
}

TEST(ConfigTest, OnlyBudgetsAndResourcesMayChangeOnResuming) {
  EXPECT_THAT(
      ExperimentDifferences(TestConfig(), TestConfig("{frames: 5, device: cpu, discount: 0.5}")),
      testing::ElementsAre("discount is 0.95, not 0.5"));
}

}  // namespace
}  // namespace deguv
