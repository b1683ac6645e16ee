// The convolution and dense stacks, and the GPU's kernels, against LibTorch's own operations and
// autograd.

#include "ops/conv_stack.h"
#include "ops/cpu/gemm.h"
#include "ops/dense.h"
#include "ops/guided.h"
#include "tests/helpers.h"
#include "tests/ops/emulated_cores.h"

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

  struct Case {
    ConvShape shape;
    Tensor input;
    std::vector<Tensor> parameters;
  };

  static Case WithNumbers(const ConvShape& shape, int pictures) {
    Case made{shape,
              Numbers({pictures, shape.layers[0].inputs, shape.image_size, shape.image_size})};
    for (const auto& [inputs, outputs, kernel, stride, padding] : shape.layers) {
      made.parameters.push_back(
          Numbers({kernel, kernel, inputs, outputs}, 6.0 / (kernel * kernel * inputs)));
      made.parameters.push_back(Numbers({outputs}));
    }
    return made;
  }

  static ConvShape RandomShape(Random& random, int sizes) {
    ConvShape shape{.image_size = 3 + random.Below(sizes), .final_relu = random.Below(2) == 0};
    const auto channels = [&] {
      return std::array{1, 2, 3, 8, 9, 16, 24, 33, 70}[random.Below(9)];
    };
    int side = shape.image_size;
    for (int depth = random.Below(3); depth >= 0; --depth) {
      const int kernel = 1 + random.Below(std::min(side, 5));
      shape.layers.push_back({shape.layers.empty() ? channels() : shape.layers.back().outputs,
                              channels(), kernel, 1 + random.Below(3),
                              random.Below(kernel / 2 + 1)});
      side = shape.layers.back().OutputSize(side);
    }
    return shape;
  }

  static void ExpectPlain(const Tensor& ours, const Case& made, double tolerance) {
    std::string described = c10::str(made.input.sizes());
    for (const ConvLayer& layer : made.shape.layers) {
      described += c10::str(" to ", layer.outputs, " k", layer.kernel, " s", layer.stride, " p",
                            layer.padding);
    }
    SCOPED_TRACE(described);
    std::vector<Tensor> inputs = made.parameters;
    inputs.push_back(made.input);
    ExpectSame(ours, ConvStack(made.shape, {}).Plain(made.input, made.parameters), inputs,
               tolerance);
  }
};

TEST_P(LayersTest, ConvolutionsOfAnyShapeMatch) {
  Random random(2);
  for (int trial = 0; trial < 120; ++trial) {
    SCOPED_TRACE(trial);
    UseThreads(1 + trial % 3);
    std::optional<Guided> guided;
    if (trial % 5 < 2) guided.emplace();
    const int pictures = 1 + random.Below(trial % 4 == 0 ? 40 : 5);
    const Case made = WithNumbers(RandomShape(random, 30), pictures);
    const ConvStack stack(made.shape, {.bf16 = bf16()});
    const Tensor ours = stack(made.input, made.parameters);
    ExpectPlain(ours, made, bf16() ? 1e-2 : 1e-5);
    const at::NoGradGuard no_grad;
    EXPECT_TRUE(stack(made.input, made.parameters).equal(ours));
  }
}

class TensorCoresTest : public LayersTest {
 protected:
  static void ExpectBandsMatch(const Case& made, int processors) {
    const EmulatedCores cores(processors);
    ExpectPlain(BandedConvolutions(made.shape, cores, made.input, made.parameters), made, 1e-2);
  }
};

TEST_P(TensorCoresTest, ConvolutionsOfAnyShapeThatFitsMatch) {
  Random random(4);
  for (int trial = 0; trial < 40;) {
    const ConvShape shape = RandomShape(random, 10);
    if (!FitsInBands(shape)) continue;
    std::optional<Guided> guided;
    if (++trial % 5 < 2) guided.emplace();
    ExpectBandsMatch(WithNumbers(shape, 1 + trial % 4), /*processors=*/1 + trial % 3);
  }
}

TEST_P(TensorCoresTest, PicturesLargerThanSharedMemoryMatch) {
  const ConvShape encoder{.image_size = 84, .layers = {{9, 32, 3, 2}, {32, 32, 3}}};
  ASSERT_TRUE(FitsInBands(encoder));
  ExpectBandsMatch(WithNumbers(encoder, 1), /*processors=*/1);
  EXPECT_FALSE(FitsInBands({.image_size = 84, .layers = {{256, 256, 3}}}));
}

INSTANTIATE_TEST_SUITE_P(Emulated, TensorCoresTest, testing::Values(Arithmetic::kFp32));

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
    ExpectSame(Dense(inputs[0], layers, bf16()), PlainDense(inputs[0], layers), inputs,
               bf16() ? 1e-2 : 1e-3);
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, LayersTest,
                         testing::Values(Arithmetic::kFp32, Arithmetic::kAvx2, Arithmetic::kBf16));

}  // namespace
}  // namespace deguv
