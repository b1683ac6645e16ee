#include "learner/agent.h"

#include "common/presets.h"
#include "learner/overlays.h"
#include "learner/self_check.h"
#include "media/image_file.h"
#include "ops/cpu/gemm.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

constexpr Layout kLayout{.image_size = 32, .action_size = 3, .state_size = 2};

// Between them they use every part.
std::vector<std::string> Variants() {
  std::vector<std::string> variants = {
      "preset: paper",
      "encoder: vit",
      "encoder: spatial_softmax",
      "strong_augmentation: conv",
      "strong_augmentation: splice",
      "encoder_input: colour_and_depth",
      "target_encoder_rate: 0.1\naugment_next: true\nactor_encodes_again: true",
      "mask_first: true\nmask_twice: true\ninfonce_negatives: one_step"};
  for (const Algorithm& algorithm : Algorithms())
    variants.push_back("algorithm: " + algorithm.name);
  return variants;
}

struct Bench {
  explicit Bench(const std::string& yaml)
      : config(TestConfig("image_size: 32\nbatch_size: 8\noverlay_images: 4\n" + yaml)),
        replay(config, kLayout, {50, 51}, at::kCPU),
        agent(config, kLayout, {}, MakeOverlays(config).value()) {
    replay.Add(NoiseEpisode(kLayout, 50, 1));
  }
  void Update(int times) {
    for (int i = 0; i < times; ++i) agent.Update(replay);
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
  for (const std::string& preset : Variants()) {
    SCOPED_TRACE(preset);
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
  Episode poisoned = NoiseEpisode(kLayout, 50, 1);
  std::ranges::fill(poisoned.rewards, INFINITY);
  bench.replay.Add(poisoned);
  bench.Update(1);
  bench.replay.Add(NoiseEpisode(kLayout, 50, 1));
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

TEST(AgentTest, ThePriorKeepsWhatMovesAndHidesWhatIsAsNearButStill) {
  Bench bench("masker_learning_rate: 0.01");
  // A floor that slopes from 0.7 m to 1.3 m, and a bar that wanders 5 cm above it.
  Episode episode = NoiseEpisode(kLayout, 50, 1);
  const Tensor depth = at::from_blob(episode.depth.data(), {51, 32, 32}, at::kShort);
  const Tensor floor = at::linspace(1300, 700, 32).unsqueeze(1).to(at::kShort);
  depth.copy_(floor);
  Random random(1);
  for (int i = 0; i < depth.size(0); ++i) {
    const int top = 4 + random.Below(22);
    depth[i].narrow(0, top, 2).narrow(1, 4 + random.Below(4), 20).sub_(50);
  }
  bench.replay.Add(episode);
  bench.Update(400);
  Policy policy(bench.config, kLayout, {});
  ASSERT_OK(policy.Load(bench.agent.ActingWeights()));
  const Tensor mask = policy.Mask({.depth = depth.unsqueeze(1)}).squeeze(1);
  EXPECT_GT(mask.masked_select(depth < floor).mean().item<float>(), 0.7);
  EXPECT_LT(mask.masked_select(depth == floor).mean().item<float>(), 0.1);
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

// A CUDA graph repeats what it recorded, so an update may neither read a result nor vary.
TEST(AgentTest, EveryUpdateQueuesTheSameWorkAndReadsNoResult) {
  static std::vector<std::string> calls;
  static int depth = 0;
  const auto leave = [](const at::RecordFunction& call, at::ObserverContext*) {
    if (std::string_view(call.name()).starts_with("aten::")) --depth;
  };
  const auto note = [](const at::RecordFunction& call) -> std::unique_ptr<at::ObserverContext> {
    std::string& line = calls.emplace_back(call.name());
    // Only what we pass counts. Inside its own operations, the CPU passes results around.
    const bool ours = line.starts_with("aten::") && depth++ == 0;
    for (const c10::IValue& input : call.inputs()) {
      if (input.isScalar() && ours) line += c10::str(" ", input);
      if (input.isTensor() && input.toTensor().defined())
        line += c10::str(input.toTensor().sizes());
    }
    return nullptr;
  };
  for (const std::string& preset : Variants()) {
    SCOPED_TRACE(preset);
    Bench bench(preset);
    const auto trace = [&] {
      const auto handle =
          at::addThreadLocalCallback(at::RecordFunctionCallback(note, leave).needsInputs(true));
      bench.Update(2);
      at::removeCallback(handle);
      return std::exchange(calls, {});
    };
    const std::vector<std::string> first = trace();
    bench.replay.Add(NoiseEpisode(kLayout, 17, 2));
    EXPECT_GT(first.size(), 100);
    const std::vector<std::string> second = trace();
    const auto [one, other] = std::ranges::mismatch(first, second);
    ASSERT_EQ(first.size(), second.size()) << one[-1];
    EXPECT_TRUE(one == first.end()) << *one << ", and then " << *other;
    EXPECT_THAT(first, testing::Not(testing::Contains(
                           testing::ContainsRegex("aten::(item|_local_scalar|nonzero|equal)"))));
  }
}

TEST(AgentTest, ASnapshotKeepsTheValuesThatItWasTakenWith) {
  Bench bench("");
  const NamedTensors before = Copy(bench.agent.State());
  const Download snapshot(bench.agent.State());
  bench.Update(2);
  ExpectEqual(before, snapshot.Await());
}

TEST(PolicyTest, ActsOnTheWeightsLoadedLast) {
  Bench bench("average_updates: 0");
  const Observation seen = bench.replay.Sample(bench.agent.draw()).now;
  const auto act = [&](const Policy& policy) {
    return policy.Act(seen, policy.Mask(seen), at::zeros({8, 3}));
  };
  Policy loaded(bench.config, kLayout, {});
  for (const int seed : {1, 2}) {
    const Policy source(bench.config, kLayout, {}, seed);
    ASSERT_OK(loaded.Load(source.Weights()));
    EXPECT_TRUE(act(loaded).equal(act(source)));
  }
}

TEST(PolicyTest, DrqV2sNoiseFallsLinearlyAndReachesActorsUnclipped) {
  Bench bench(
      "algorithm: drqv2\nrandom_transitions: 4\nnoise_start: 0.1\nnoise_end: "
      "0.02\nnoise_transitions: 16\nnoise_clip: 0.01\nactor_starts_still: true\nlearning_rate: 0");
  Policy actor(bench.config, kLayout, {});
  const Observation seen = bench.replay.Sample(bench.agent.draw()).now;
  for (const double expected : {0.08, 0.07, 0.06, 0.05, 0.04, 0.03, 0.02, 0.02}) {
    bench.Update(1);
    ASSERT_OK(actor.Load(bench.agent.ActingWeights()));
    EXPECT_NEAR(actor.Act(seen, actor.Mask(seen), at::ones({8, 3})).mean().item<double>(), expected,
                1e-6);
  }
}

TEST(PolicyTest, CentredKernelsAreOrthogonalThereAndZeroAround) {
  const Policy policy(TestConfig("{preset: paper, setup: dmc, hidden_sizes: [2]}"), kLayout, {}, 1);
  const Tensor kernel = policy.Weights().at("encoder.conv5.weight");
  EXPECT_TRUE(kernel[1][1].mm(kernel[1][1].t()).allclose(2 * at::eye(32), 0, 1e-5));
  EXPECT_EQ(kernel.count_nonzero().item<int>(), 32 * 32);
}

TEST(SelfCheckTest, PassesTheCpu) {
  for (const char* yaml :
       {"preset: quick", "{preset: paper, image_size: 24}", "algorithm: simgrl"}) {
    ASSERT_OK(CheckDevice(TestConfig(yaml), {}));
    if (cpu::HasBf16()) {
      ASSERT_OK(CheckDevice(TestConfig(yaml), {.bf16 = true}));
    }
  }
}

TEST(SelfCheckTest, NamesWhatIsWrongOrNotANumber) {
  const NamedTensors right = {{"a", at::ones(100)}, {"b", at::ones(100)}};
  const auto compare_with = [&](float one_value) {
    NamedTensors found = Copy(right);
    found.at("b")[7] = one_value;
    return CompareTensors(found, right);
  };
  ASSERT_OK(compare_with(1.1));
  EXPECT_THAT(compare_with(0), FailsSaying("b is off by 0.1"));
  EXPECT_THAT(compare_with(NAN), FailsSaying("b is off by nan"));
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
