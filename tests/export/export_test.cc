#include "export/export.h"

#include "export/operators.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

using Code = std::function<Tensor(const Tensor&)>;

std::span<std::byte> BytesOf(const Tensor& tensor) {
  return {static_cast<std::byte*>(tensor.data_ptr()), tensor.nbytes()};
}

// Traces the code on one input, and runs it on another in both runtimes.
absl::StatusOr<double> Difference(const Code& code) {
  const Tensor example = at::randn({1, 4, 6, 6});
  Tensor result;
  GraphBuilder graph;
  graph.AddInput("x", example);
  RETURN_IF_ERROR(Translate(Trace({example}, [&] { result = code(example); }), graph));
  graph.AddOutput("y", result);
  ASSIGN_OR_RETURN(const auto session, Session::Open(graph.graph()));
  const Tensor x = at::randn_like(example);
  const Tensor y = at::empty(result.sizes());
  RETURN_IF_ERROR(session->Run({{"x", BytesOf(x)}, {"y", BytesOf(y)}}));
  return (y - code(x)).abs().max().item<double>();
}

#define CASE(expression) {#expression, [&](const Tensor& x) -> Tensor { return expression; }}

TEST(ExportTest, TheUsualLayersMeanWhatTheyDoInLibTorch) {
  at::manual_seed(1);
  const Tensor kernel = at::randn({6, 2, 3, 3});
  const Tensor matrix = at::randn({5, 6});
  const Tensor row = at::randn(6);
  const std::vector<std::pair<std::string, Code>> cases = {
      CASE(at::conv2d(x, kernel, row, {2, 1}, {1, 2}, {1, 2}, 2)),
      CASE(at::max_pool2d(x, 2) + at::avg_pool2d(x, 3, 2, 1)),
      CASE(at::upsample_nearest2d(x, {12, 18})),
      CASE(at::linear(x, matrix, row.slice(0, 1)) + x.matmul(matrix.t())),
      CASE(at::layer_norm(x, {6, 6}) + at::layer_norm(x, {6}, row, row)),
      CASE(at::scaled_dot_product_attention(x, x.cos(), x.sin()).softmax(-3)),
      CASE(x.sum({1, -1}) + x.mean(1).amax(-1) + x.amin({1, 2}) + x.mean()),
      CASE(at::gelu(x) + at::silu(x) + at::leaky_relu(x, 0.2) + at::softplus(x, 2)),
      CASE(x.relu() + x.tanh() + x.sigmoid() + at::hardtanh(x, 0, 1) + x.clamp(-0.5)),
      CASE((x.abs() + 1).log().sqrt() + x.exp().rsqrt() + x.square() - x.pow(3) / 9),
      CASE(at::where(x > 0.3, 1 - x, x.neg().floor()) * (x <= x.flatten(2).view_as(x).sign())),
      CASE(at::add(x, row, 3).addcmul(x, x, 2).maximum(row).clamp_max(4)),
      CASE(x.clone().mul_(row).add_(1).relu_()),
      CASE(at::zeros_like(x).add_(x).add_(row)),
      CASE(at::cat({x.slice(2, -3), x.slice(2, 1, 6, 2)}, -1).permute({0, -1, 1, 2})),
      CASE(at::stack({x.select(1, -1), x.unbind(1)[1], x.chunk(4, 1)[2].squeeze(1)}, -2)),
      CASE(x.transpose(1, -1).narrow(1, 2, 3).repeat({2, 1, 2, 1, 1}).expand({2, 3, -1, -1, -1})),
  };
  for (const auto& [name, code] : cases) {
    const auto difference = Difference(code);
    ASSERT_OK(difference.status()) << name;
    EXPECT_LT(*difference, 2e-5) << name;
  }
  EXPECT_THAT(Difference([](const Tensor& x) { return x.cumsum(1); }), FailsSaying("at::cumsum"));
}

absl::StatusOr<PolicyFile> Export(const Policy& policy, const Config& config) {
  PolicyFile file{.card = {.image_size = config.image_size,
                           .frame_stack = config.frame_stack,
                           .action_repeat = 1,
                           .command_history = true,
                           .proprioception = 2,
                           .rig = {.actions = {{.size = 3}}}}};
  RETURN_IF_ERROR(TraceGraph(policy, file));
  return file;
}

Layout LayoutOf(const Config& config) {
  return {.image_size = config.image_size, .action_size = 3, .state_size = 5};
}

TEST(ExportTest, EveryEncoderMaskerAndInputGivesTheLearnersActions) {
  for (const char* yaml :
       {"{preset: paper}", "{preset: authors}", "{preset: paper, algorithm: madi}",
        "{preset: paper, setup: dmc, algorithm: svea, encoder: vit}",
        "{preset: paper, setup: dmc, algorithm: simgrl}",
        "{preset: paper, setup: ur5, algorithm: rad, actor_starts_still: false}",
        "{encoder_input: depth}",
        "{encoder_input: colour_and_depth, frame_stack: 2, masker: near}"}) {
    SCOPED_TRACE(yaml);
    const Config config = TestConfig(yaml);
    const Policy policy(config, LayoutOf(config), {}, /*seed=*/1);
    const auto file = Export(policy, config);
    ASSERT_OK(file.status());
    const auto exported = ExportedPolicy::Load(ParsePolicyFile(Serialise(*file)).value());
    ASSERT_OK(exported.status());
    std::vector<Frame> frames(4, Frame(config.image_size));
    for (int seed = 0; Frame& frame : frames) {
      const Episode noise = NoiseEpisode({config.image_size}, 0, ++seed, 3000);
      frame.colour = noise.colour;
      frame.depth = noise.depth;
    }
    EXPECT_LT(LargestDifference(policy, *exported, frames).value(), kExportTolerance);
    const Policy other(config, LayoutOf(config), {}, /*seed=*/2);
    EXPECT_GT(LargestDifference(other, *exported, frames).value(), 10 * kExportTolerance);
  }
}

TEST(ExportTest, NoDamagedFileIsTakenForAnotherPolicy) {
  const Config config = TestConfig("{image_size: 16, hidden_sizes: [8]}");
  const PolicyFile file = Export(Policy(config, LayoutOf(config), {}, 1), config).value();
  const std::string bytes = Serialise(file);
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string altered = bytes;
    const int at = random.Below(trial % 2 == 0 ? static_cast<int>(bytes.size()) : 2000);
    altered[trial % 4 == 1 ? bytes.size() - 1 - at : at] ^=
        static_cast<char>(1 + random.Below(255));
    if (const auto parsed = ParsePolicyFile(altered); parsed.ok()) {
      EXPECT_EQ(Serialise(*parsed), bytes);
    }
    EXPECT_FALSE(ParsePolicyFile(bytes.substr(0, at)).ok());
  }
}

}  // namespace
}  // namespace deguv
