// tests/learner/test_reference.py also checks these operations, within whole updates.

#include "ops/device.h"
#include "ops/frames.h"
#include "ops/kernels/views.h"
#include "ops/random.h"
#include "ops/views.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

TEST(GatherTest, EveryShiftEqualsPaddingAndCropping) {
  at::manual_seed(1);
  const Tensor store = at::randint(256, {5, 3, 9, 9}, at::kByte);
  const Tensor slots = at::tensor({4, 0, 4}, at::kLong).view({1, 3});
  const Tensor padded =
      at::replication_pad2d(store.index_select(0, slots[0]).to(at::kFloat), {3, 3, 3, 3});
  for (int row = 0; row < 7; ++row) {
    for (int column = 0; column < 7; ++column) {
      const Tensor draws = (at::tensor({row, column}).view({1, 2}) + 0.5) / 7;
      EXPECT_TRUE(GatherAndShift(store, slots, draws, 3)[0]
                      .to(at::kFloat)
                      .equal(padded.narrow(2, row, 9).narrow(3, column, 9)));
    }
  }
}

TEST(EncodeDepthTest, MetricDepthIsClampedAndNeverWraps) {
  const Tensor depth = at::tensor({0, 100, 550, 800, 1050, 40'000}).to(at::kShort).view({1, 1, 6});
  EXPECT_TRUE(EncodeDepth(depth, TestConfig())
                  .flatten()
                  .allclose(at::tensor({-2.0F, 2.0F, 1.0F, 0.0F, -1.0F, -2.0F}), 0, 1e-5));
  // The authors' byte, round(255.5 - 270.6 / z) modulo 256, at 0.55, 0.8 and 1.05 m.
  const Tensor bytes =
      (EncodeDepth(depth, TestConfig("depth_encoding: wrapped")).flatten().slice(0, 2, 5) + 0.5) *
      255;
  EXPECT_TRUE(bytes.allclose(at::tensor({19.5F, 173.0F, 254.0F}), 0, 0.51));
}

TEST(ViewsTest, AThirdOfATurnOfHueMakesRedGreen) {
  const kernels::Rgb green =
      kernels::HsvJitter{.brightness = 0.5, .saturation = 1, .turn = 1.0F / 3}({0.8, 0.2, 0.2});
  EXPECT_NEAR(green.r, 0.1, 1e-6);
  EXPECT_NEAR(green.g, 0.4, 1e-6);
  EXPECT_NEAR(green.b, 0.1, 1e-6);
}

TEST(ViewsTest, TheMasksGradientStaysSmallAtBlackAndGrey) {
  at::manual_seed(1);
  const Config config = TestConfig("preset: paper");
  for (int trial = 0; trial < 20; ++trial) {
    const Tensor colour = at::randint(2, {8, 2, 3, 6, 6}, at::kByte) * (trial % 2 == 0 ? 1 : 255);
    const Tensor mask =
        (at::pow(10, -12 * at::rand({8, 2, 6, 6})) * at::randint(2, {8, 2, 6, 6})).requires_grad_();
    const Augmentation augmentation{at::rand({8, kAugmentationDraws}),
                                    at::zeros({1, 3, 6, 6}, at::kByte)};
    const Tensor views = MaskAndAugment(colour, mask, config, augmentation);
    EXPECT_LT(torch::autograd::grad({views}, {mask}, {at::randn_like(views)})[0]
                  .abs()
                  .max()
                  .item<float>(),
              50);
  }
}

TEST(DrawTest, DependsOnSeedPurposeAndUpdateAndNotOnThreads) {
  const auto draw = [](uint64_t seed, Stream purpose, int64_t update, int threads) {
    UseThreads(threads);
    return Draw{seed, at::scalar_tensor(update, at::kLong)}.Uniform(purpose, 100, 5);
  };
  const Tensor base = draw(1, Stream::kShift, 7, 1);
  EXPECT_TRUE(base.equal(draw(1, Stream::kShift, 7, 3)));
  for (const Tensor& other : {draw(2, Stream::kShift, 7, 1), draw(1, Stream::kBatch, 7, 1),
                              draw(1, Stream::kShift, 8, 1)}) {
    EXPECT_FALSE((base == other).any().item<bool>());
  }
}

TEST(DrawTest, HasTheStatedDistributions) {
  const Draw draw{1, at::scalar_tensor(0, at::kLong)};
  const Tensor uniform = draw.Uniform(Stream::kShift, 1000, 100);
  EXPECT_LT((at::histc(uniform, 10, 0, 1) - 10'000).abs().max().item<float>(), 400);
  const Tensor normal = draw.Normal(Stream::kActionNoise, 1000, 100);
  EXPECT_NEAR(normal.mean().item<float>(), 0, 0.01);
  EXPECT_NEAR(normal.std().item<float>(), 1, 0.01);
  EXPECT_NEAR((normal.abs() > 2).mean(at::kFloat).item<float>(), 0.0455, 0.003);
}

}  // namespace
}  // namespace deguv
