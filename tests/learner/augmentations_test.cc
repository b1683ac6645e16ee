// Each augmentation's values, and the distribution of its draws.

#include "learner/device_replay.h"
#include "learner/viewer.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

constexpr int kCount = 6000;
constexpr int kSize = 10;
constexpr Layout kLayout{.image_size = kSize, .action_size = 1};

Draw FirstDraw() { return {1, at::scalar_tensor(0, at::kLong)}; }

Config Bare(const std::string& yaml) {
  return TestConfig(
      "algorithm: svea\nimage_size: 10\nframe_stack: 2\ncolour_offset: 0\nencoder_kernels: [2, "
      "2]\n" +
      yaml);
}

// kCount views [F, 3, H, W], from 0 to 255, of a stack that shows one picture twice.
Tensor ViewsOf(const std::string& yaml, const Tensor& picture, const Tensor& overlays,
               Streams streams = Streams::kAugmented) {
  const Config config = Bare(yaml);
  const Policy policy(config, kLayout, {});
  const Observation seen{picture.to(at::kByte).expand({kCount, 2, 3, kSize, kSize}).contiguous(),
                         at::zeros({kCount, 2, kSize, kSize}, at::kShort)};
  return Viewer(config, policy, overlays.to(at::kByte).contiguous())(seen, streams, FirstDraw())
             .input.unflatten(1, {2, 3}) *
         255;
}

Tensor Colour(float red, float green, float blue) {
  return at::tensor({red, green, blue}).view({3, 1, 1});
}
Tensor Numbered(int64_t side) { return at::arange(side * side, at::kFloat).view({side, side}); }
Tensor Greys(const Tensor& levels) {
  return levels.view({-1, 1, 1, 1}).expand({-1, 3, kSize, kSize});
}
// The first picture's first pixel in each view, as [N, 3].
Tensor Corner(const Tensor& views) { return views.select(1, 0).flatten(2).select(2, 0); }

void ExpectEvenlyOneOf(const Tensor& drawn, const Tensor& choices) {
  const auto [values, unused, counts] = at::_unique2(drawn.round(), true, false, true);
  ASSERT_TRUE(values.equal(std::get<0>(choices.flatten().to(values.dtype()).sort()))) << values;
  const double mean = static_cast<double>(drawn.numel()) / choices.numel();
  EXPECT_LT((counts - mean).abs().max().item<double>(), 4.5 * std::sqrt(mean));
}

// By Kolmogorov and Smirnov's distance, which chance passes once in some 10,000 times.
void ExpectUniform(const Tensor& drawn, double low, double high) {
  const Tensor ranks = at::linspace(0, 1, drawn.numel());
  const Tensor sorted = (std::get<0>(drawn.flatten().sort()) - low) / (high - low);
  EXPECT_LT((sorted - ranks).abs().max().item<double>(), 2.2 / std::sqrt(drawn.numel()));
}

TEST(AugmentationTest, ShiftsAreUniformAndTheNextStateHasItsOwnOrNone) {
  Episode episode = NoiseEpisode(kLayout, 1, 1);
  for (size_t i = 0; i < episode.depth.size(); ++i) episode.depth[i] = i % kLayout.pixels();
  for (const bool shift_next : {true, false}) {
    DeviceReplay replay(Bare(absl::StrCat("shift: 2\nbatch_size: 4000\nshift_next: ", shift_next)),
                        kLayout, {1, 2}, at::kCPU);
    replay.Add(episode);
    const Batch batch = replay.Sample(FirstDraw());
    const auto middle = [](const Observation& seen) {
      return seen.depth.select(3, 5).select(2, 5).to(at::kFloat);
    };
    EXPECT_TRUE(middle(batch.now).select(1, 0).equal(middle(batch.now).select(1, 1)));
    ExpectEvenlyOneOf(middle(batch.now).select(1, 0),
                      Numbered(kSize).narrow(0, 3, 5).narrow(1, 3, 5));
    const Tensor other = shift_next ? middle(batch.now) : at::tensor(55.0F);
    EXPECT_NEAR((middle(batch.next) == other).mean(at::kFloat).item<double>(),
                shift_next ? 1.0 / 25 : 1, 0.015);
  }
}

TEST(AugmentationTest, CropsAreWindowsAtEveryOffsetOrAtTheAuthorsFewer) {
  for (const int places : {0, 2}) {
    const Tensor views = ViewsOf(absl::StrCat("shift: 0\ncrop: 3\ncrop_offsets: ", places),
                                 Numbered(kSize), at::empty(0), Streams::kClean);
    const Tensor corners = Corner(views).select(1, 0);
    EXPECT_TRUE(views.allclose(
        corners.view({-1, 1, 1, 1, 1}) + Numbered(kSize).narrow(0, 0, 7).narrow(1, 0, 7), 0, 1e-3));
    const int reach = places > 0 ? places : 4;
    ExpectEvenlyOneOf(corners, Numbered(kSize).narrow(0, 0, reach).narrow(1, 0, reach));
  }
  const Tensor acting =
      CompleteViews(Numbered(kSize).view({1, 1, kSize, kSize}), {}, Bare("shift: 0\ncrop: 4"));
  EXPECT_TRUE(acting[0][0].equal(Numbered(kSize).narrow(0, 2, 6).narrow(1, 2, 6)));
}

TEST(AugmentationTest, AnOverlayBlendsInAnyOneImageOverTheWholeStack) {
  const Tensor views = ViewsOf("strong_augmentation: overlay\noverlay_weight: 0.25",
                               Numbered(kSize), Greys(at::arange(5) * 40));
  const Tensor added = views - 0.75 * Numbered(kSize);
  EXPECT_TRUE(added.amin({1, 2, 3, 4}).allclose(added.amax({1, 2, 3, 4}), 0, 1e-3));
  ExpectEvenlyOneOf(Corner(added).select(1, 0), at::arange(5) * 10);
}

TEST(AugmentationTest, AMovingOverlayStartsCentredAndTakesAnyVelocity) {
  const Tensor views =
      ViewsOf("strong_augmentation: moving_overlay\noverlay_weight: 1\noverlay_speed: 1",
              Colour(9, 9, 9), Numbered(14).expand({1, 3, 14, 14}));
  EXPECT_TRUE(
      views.select(1, 0).allclose(Numbered(14).narrow(0, 2, kSize).narrow(1, 2, kSize), 0, 1e-3));
  ExpectEvenlyOneOf(Corner(views.slice(1, 1)).select(1, 0),
                    Numbered(14).narrow(0, 1, 3).narrow(1, 1, 3));
}

TEST(AugmentationTest, JitterScalesValueSaturationAndContrastAndTurnsTheHue) {
  const std::string jitter = "strong_augmentation: jitter\noverlay_weight: 0";
  const Tensor rgb = Corner(ViewsOf(jitter, Colour(120, 60, 60), Greys(at::zeros(1))));
  const Tensor value = rgb.amax(1);
  ExpectUniform(value / 120, 0.4, 1.6);
  ExpectUniform((1 - rgb.amin(1) / value) / 0.5, 0.4, 1.6);
  // Turns of up to 255 degrees each way reach the hues beyond 105 degrees twice. Red stays the
  // largest within 60.
  EXPECT_NEAR((rgb.argmax(1) == 0).mean(at::kFloat).item<double>(), 60.0 / 255, 0.02);
  EXPECT_NEAR((rgb.argmax(1) == 1).mean(at::kFloat).item<double>(), 97.5 / 255, 0.02);

  const Tensor stripes =
      ViewsOf(jitter, at::arange(kSize) % 2 * 40 + 60, Greys(at::zeros(1))).flatten(1);
  ExpectUniform((stripes.amax(1) / stripes.mean(1) - 1) * 4, 0.4, 1.6);
}

TEST(AugmentationTest, HalfOfTheSamplesGetAColourMatrixWithUniformEntries) {
  // Jitter leaves a grey pixel grey. A matrix maps the second pixel's step in red to its first
  // column.
  const Tensor picture = Colour(128, 128, 128).repeat({1, kSize, kSize});
  picture[0][0][1] += 100;
  const Tensor views =
      ViewsOf("overlay_weight: 0", picture, Greys(at::zeros(1))).select(1, 0).select(2, 0);
  const Tensor grey = views.select(2, 0);
  const Tensor mixed = ((grey - 127.5).abs().amax(1) <= 1.5) & (grey.amax(1) > grey.amin(1));
  EXPECT_NEAR(mixed.mean(at::kFloat).item<double>(), 0.5, 0.03);
  // A few jittered ones come as close by chance.
  ExpectUniform(((views.select(2, 1) - grey).index({mixed}) / 100).clamp(-1, 1), -1, 1);
}

TEST(AugmentationTest, ARandomConvolutionHasStandardNormalWeightsAndRepeatsTheEdges) {
  const Tensor dot = at::zeros({3, kSize, kSize});
  dot[1][4][4] = 255;
  const Tensor logits = (ViewsOf("strong_augmentation: conv", dot, at::empty(0)) / 255).logit();
  const Tensor weights =
      FirstDraw().Normal(Stream::kAugmentation, kCount, 81).view({kCount, 1, 3, 3, 3, 3});
  const Tensor around = logits.narrow(3, 3, 3).narrow(4, 3, 3);
  EXPECT_TRUE(around.allclose(weights.select(3, 1).flip({3, 4}), 0, 1e-3));
  ExpectUniform((around.select(1, 0) / std::numbers::sqrt2).erf(), -1, 1);
  const Tensor flat = ViewsOf("strong_augmentation: conv", Colour(10, 20, 30), at::empty(0));
  EXPECT_TRUE(flat.amin({3, 4}).allclose(flat.amax({3, 4}), 0, 1e-3));
}

TEST(AugmentationTest, ASpliceKeepsBrightColouredPixelsAndTakesTheRestFromAnyOneImage) {
  // Kept, then too dark, grey, and of hue 0.
  const Tensor row = at::cat({Colour(154, 90, 20), Colour(0, 0, 200), Colour(153, 90, 20),
                              Colour(200, 200, 200), Colour(200, 9, 9)},
                             2)
                         .repeat({1, 1, 2});
  const Tensor views = ViewsOf("strong_augmentation: splice", row, Greys(at::arange(4)));
  EXPECT_TRUE(views.narrow(4, 0, 2).allclose(row.narrow(2, 0, 2), 0, 1e-3));
  const Tensor rest = views.narrow(4, 2, 3).flatten(1);
  EXPECT_TRUE(rest.amin(1).equal(rest.amax(1)));
  ExpectEvenlyOneOf(rest.select(1, 0), at::arange(4));
}

}  // namespace
}  // namespace deguv
