// The convolution and dense stacks, and the GPU's passes, against LibTorch's own operations and
// autograd.

#include "ops/conv_stack.h"
#include "ops/cpu/gemm.h"
#include "ops/dense.h"
#include "ops/guided.h"
#include "ops/padded_conv.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

enum class Arithmetic : uint8_t { kFp32, kAvx2, kBf16 };

class LayersTest : public testing::TestWithParam<Arithmetic> {
 protected:
  void SetUp() override {
    at::manual_seed(1);
    // LibTorch's oneDNN corrupts the heap on some of these shapes, and its NNPACK is not exact.
    at::globalContext().setUserEnabledMkldnn(false);
    at::globalContext().setUserEnabledNNPACK(false);
    cpu::LimitToAvx2(GetParam() == Arithmetic::kAvx2);
    if (bf16() && !cpu::HasBf16()) GTEST_SKIP() << "this CPU has no bfloat16 instructions";
  }
  void TearDown() override { cpu::LimitToAvx2(false); }
  static bool bf16() { return GetParam() == Arithmetic::kBf16; }

  // Small whole numbers, mostly zero, are exact in bfloat16 too, so that no ReLU flips.
  static Tensor Numbers(at::IntArrayRef shape, double density = 1) {
    return (at::randint(-2, 3, shape, at::kFloat) * (at::rand(shape) < density)).requires_grad_();
  }

  static void ExpectSame(const Tensor& ours, const Tensor& theirs,
                         const std::vector<Tensor>& inputs, double tolerance) {
    ASSERT_EQ(ours.sizes(), theirs.sizes());
    const Tensor above = Numbers(ours.sizes()).detach();
    auto a = torch::autograd::grad({ours}, inputs, {above});
    auto b = torch::autograd::grad({theirs}, inputs, {above});
    a.push_back(ours);
    b.push_back(theirs);
    for (size_t i = 0; i < a.size(); ++i) {
      EXPECT_LE((a[i] - b[i]).norm().item<double>(), tolerance * b[i].norm().item<double>() + 1e-4)
          << "tensor " << i;
    }
  }
};

TEST_P(LayersTest, ConvolutionsOfAnyShapeMatch) {
  Random random(2);
  for (int trial = 0; trial < 120; ++trial) {
    SCOPED_TRACE(trial);
    UseThreads(1 + trial % 3);
    std::optional<Guided> guided;
    if (trial % 5 < 2) guided.emplace();
    ConvShape shape{.image_size = 3 + random.Below(30), .final_relu = random.Below(2) == 0};
    const auto channels = [&] {
      return std::array{1, 2, 3, 8, 9, 16, 24, 33, 70}[random.Below(9)];
    };
    const Tensor input = Numbers({1 + random.Below(trial % 4 == 0 ? 40 : 5), channels(),
                                  shape.image_size, shape.image_size});
    std::vector<Tensor> parameters;
    int side = shape.image_size;
    for (int depth = random.Below(3); depth >= 0; --depth) {
      const int kernel = 1 + random.Below(std::min(side, 5));
      const int inputs =
          shape.layers.empty() ? static_cast<int>(input.size(1)) : shape.layers.back().outputs;
      const ConvLayer& layer = shape.layers.emplace_back(
          inputs, channels(), kernel, 1 + random.Below(3), random.Below(kernel / 2 + 1));
      side = layer.OutputSize(side);
      parameters.push_back(
          Numbers({kernel, kernel, inputs, layer.outputs}, 6.0 / (kernel * kernel * inputs)));
      parameters.push_back(Numbers({layer.outputs}));
    }
    std::string described = c10::str(input.sizes());
    for (const ConvLayer& layer : shape.layers) {
      described += c10::str(" to ", layer.outputs, " k", layer.kernel, " s", layer.stride, " p",
                            layer.padding);
    }
    SCOPED_TRACE(described);
    const ConvStack stack(shape, {.bf16 = bf16()});
    const Tensor ours = stack(input, parameters);
    std::vector<Tensor> inputs = parameters;
    inputs.push_back(input);
    ExpectSame(ours, ConvStack(shape, {}).Plain(input, parameters), inputs, bf16() ? 1e-2 : 1e-5);
    ExpectSame(PaddedConvolutions(shape, bf16(), input, parameters),
               ConvStack(shape, {}).Plain(input, parameters), inputs, bf16() ? 1e-2 : 1e-5);
    const at::NoGradGuard no_grad;
    EXPECT_TRUE(stack(input, parameters).equal(ours));
  }
}

TEST_P(LayersTest, DenseLayersOfAnyShapeMatch) {
  Random random(3);
  for (int trial = 0; trial < 120; ++trial) {
    SCOPED_TRACE(trial);
    UseThreads(1 + trial % 3);
    const auto size = [&] { return 3 + random.Below(trial % 10 == 0 ? 1100 : 70); };
    std::vector<Tensor> inputs = {Numbers({size() - 2, size()})};
    std::vector<DenseLayer> layers(1 + random.Below(2));
    int64_t width = inputs[0].size(1);
    for (DenseLayer& layer : layers) {
      const int64_t outputs = size();
      const bool transposed = random.Below(2) == 0;
      inputs.push_back(
          Numbers({transposed ? outputs : width, transposed ? width : outputs}, 8.0 / width));
      layer.weight = transposed ? inputs.back().t() : inputs.back();
      if (random.Below(4) > 0) layer.bias = inputs.emplace_back(Numbers({outputs}));
      layer.activation = static_cast<Activation>(random.Below(&layer == &layers.back() ? 3 : 2));
      if (&layer == &layers.back() && random.Below(2) == 0) {
        layer.gain = inputs.emplace_back(at::randn({outputs}).requires_grad_());
        layer.offset = inputs.emplace_back(at::randn({outputs}).requires_grad_());
      }
      width = outputs;
    }
    ExpectSame(Dense(inputs[0], layers, bf16()), PlainDense(inputs[0], layers, false), inputs,
               bf16() ? 1e-2 : 1e-3);
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, LayersTest,
                         testing::Values(Arithmetic::kFp32, Arithmetic::kAvx2, Arithmetic::kBf16));

}  // namespace
}  // namespace deguv
