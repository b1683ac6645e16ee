#include "learner/agent.h"

#include "learner/overlays.h"
#include "learner/self_check.h"
#include "media/image_file.h"
#include "ops/cpu/gemm.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

constexpr Layout kLayout{.image_size = 32, .action_size = 3, .state_size = 2};

struct Bench {
  explicit Bench(const std::string& yaml)
      : config(TestConfig("image_size: 32\nbatch_size: 8\noverlay_images: 4\n" + yaml)),
        replay(config, kLayout, {50, 51}, at::kCPU),
        agent(config, kLayout, {}, MakeOverlays(config).value()) {
    replay.Add(NoiseEpisode(kLayout, 50, 1));
  }
  void Update(int times) {
    for (int i = 0; i < times; ++i) agent.Update(replay.Sample(agent.draw()));
  }

  Config config;
  DeviceReplay replay;
  Agent agent;
};

NamedTensors Copy(const NamedTensors& tensors) {
  return ParseTensorFile(Serialise({.tensors = tensors})).value().tensors;
}

void ExpectEqual(const NamedTensors& a, const NamedTensors& b) {
  for (const auto& [name, tensor] : a) EXPECT_TRUE(tensor.equal(b.at(name))) << name;
}

TEST(AgentTest, ARestoredAgentContinuesBitForBit) {
  for (const char* preset : {"preset: quick", "preset: paper"}) {
    Bench original(preset);
    original.Update(3);
    Bench resumed(preset);
    ASSERT_OK(resumed.agent.Restore(Copy(original.agent.State())));
    original.Update(3);
    resumed.Update(3);
    ExpectEqual(original.agent.State(), resumed.agent.State());
  }
}

TEST(AgentTest, ANonFiniteLossIsNamedAndMovesNoWeight) {
  Bench bench("");
  bench.Update(2);
  ASSERT_OK(bench.agent.CheckHealth());
  const NamedTensors before = Copy(bench.agent.ActingWeights());
  Batch batch = bench.replay.Sample(bench.agent.draw());
  batch.reward = batch.reward * INFINITY;
  bench.agent.Update(batch);
  bench.Update(2);
  EXPECT_THAT(bench.agent.CheckHealth(), FailsSaying("the critic loss"));
  ExpectEqual(before, bench.agent.ActingWeights());
}

TEST(AgentTest, EvaluationWeightsAreTheMeanSoFar) {
  Bench bench("actor_every: 1");
  Tensor sum = at::zeros({});
  for (int i = 0; i < 4; ++i) {
    bench.Update(1);
    sum = sum + bench.agent.ActingWeights().at("encoder.conv0.weight");
  }
  EXPECT_TRUE(
      bench.agent.EvaluationWeights().at("encoder.conv0.weight").allclose(sum / 4, 0, 1e-6));
}

TEST(AgentTest, NoSeedStartsWithASaturatedMask) {
  at::manual_seed(1);
  const Observation seen{.depth = at::randint(300, 3000, {4, 1, 32, 32}, at::kShort)};
  for (const char* yaml : {"preset: quick", "{preset: paper, image_size: 32, hidden_sizes: [2]}"}) {
    for (int seed = 0; seed < 20; ++seed) {
      const Tensor mask = Policy(TestConfig(yaml), kLayout, {}, seed).Mask(seen);
      EXPECT_GT(((mask > 0) & (mask < 1)).mean(at::kFloat).item<float>(), 0.99) << yaml << seed;
    }
  }
}

TEST(SelfCheckTest, PassesTheSameArithmeticAndNoticesAnother) {
  ASSERT_OK(CheckAgainstCpu({}, /*tolerance=*/0));
  if (!cpu::HasBf16()) GTEST_SKIP() << "this CPU has no bfloat16 instructions";
  EXPECT_THAT(CheckAgainstCpu({.bf16 = true}, /*tolerance=*/1e-4),
              FailsSaying("differs from the CPU's"));
}

TEST(OverlaysTest, AFolderSuppliesCropsOfItsOwnPhotographs) {
  const ScratchFolder folder;
  for (const int grey : {40, 200}) {
    Image photograph(50, grey);
    std::ranges::fill(photograph.rgb, grey);
    ASSERT_OK(WritePng(folder / absl::StrCat(grey, ".PNG"), photograph));
  }
  Config config = TestConfig("overlay_images: 6");
  config.overlay_folder = folder.path();
  const Tensor greys =
      std::get<0>(MakeOverlays(config).value().mean({1, 2, 3}, false, at::kFloat).sort());
  EXPECT_TRUE(greys.allclose(at::tensor({40.0F, 40.0F, 40.0F, 200.0F, 200.0F, 200.0F}), 0, 1));
  std::ofstream(folder / "broken.jpg") << "x";
  EXPECT_THAT(MakeOverlays(config), FailsSaying("broken.jpg"));
}

}  // namespace
}  // namespace deguv
