#include "ops/dense.h"

#include "ops/context.h"
#include "ops/cpu/matmul.h"
#include "ops/cpu/vectorise.h"
#include "ops/guided.h"
#include "ops/tracing.h"

namespace deguv {
namespace {

using cpu::MatMul;
using cpu::Packed;
using cpu::ViewOf;

constexpr float kNormEpsilon = 1e-5;

Tensor Floats(at::IntArrayRef sizes) { return at::detail::empty_cpu(sizes, at::kFloat); }

Tensor Zeros(int64_t count) {
  Tensor zeros = Floats({count});
  std::fill_n(zeros.data_ptr<float>(), count, 0.0F);
  return zeros;
}

// What a layer's backward pass needs.
struct Trace {
  Tensor input, output;
  Tensor normalised;  // Zero mean and unit variance in each row.
  Tensor scales;      // What each row was multiplied by, to get there.
};

void Normalise(const DenseLayer& layer, Trace& trace) {
  trace.normalised = trace.output;
  trace.output = Floats(trace.normalised.sizes());
  trace.scales = Floats({trace.output.size(0)});
  const float floor = layer.activation == Activation::kRelu ? 0 : -INFINITY;
  cpu::Vectorised(
      [floor, rows = trace.output.size(0), width = trace.output.size(1),
       values = trace.normalised.data_ptr<float>(), outputs = trace.output.data_ptr<float>(),
       scales = trace.scales.data_ptr<float>(), gain = layer.gain.const_data_ptr<float>(),
       offset = layer.offset.const_data_ptr<float>()] {
        for (int64_t row = 0; row < rows; ++row) {
          float* x = values + row * width;
          float mean = 0;
          float variance = 0;
#pragma omp simd reduction(+ : mean)
          for (int64_t i = 0; i < width; ++i) mean += x[i];
          mean /= width;
#pragma omp simd reduction(+ : variance)
          for (int64_t i = 0; i < width; ++i) variance += (x[i] - mean) * (x[i] - mean);
          const float scale = scales[row] = 1 / std::sqrt(variance / width + kNormEpsilon);
#pragma omp simd
          for (int64_t i = 0; i < width; ++i) {
            x[i] = (x[i] - mean) * scale;
            const float y = x[i] * gain[i] + offset[i];
            outputs[row * width + i] = y < floor ? floor : y;
          }
        }
      });
}

Trace Forward(const DenseLayer& layer, const Tensor& input, bool bf16) {
  const bool normalises = layer.gain.defined();
  Trace trace{.input = input,
              .output = MatMul(ViewOf(input),
                               layer.packed ? *layer.packed : Packed(ViewOf(layer.weight), bf16),
                               layer.bias, layer.activation == Activation::kRelu && !normalises)};
  if (normalises) Normalise(layer, trace);
  if (layer.activation == Activation::kTanh) trace.output.tanh_();
  return trace;
}

// Takes a gradient back to the product's result. Fills in the gradients of all but the weight.
Tensor PullToProduct(const DenseLayer& layer, const Trace& trace, const Tensor& gradient,
                     DenseLayer& sums) {
  const int64_t width = gradient.size(1);
  const bool normalises = layer.gain.defined();
  if (!normalises && layer.activation == Activation::kNone) {
    if (layer.bias.defined()) sums.bias = gradient.sum(0);
    return gradient;
  }
  Tensor result = Floats(gradient.sizes());
  sums = {.bias = Zeros(width), .gain = Zeros(width), .offset = Zeros(width)};
  const auto data = [](const Tensor& tensor) {
    return tensor.defined() ? tensor.data_ptr<float>() : nullptr;
  };
  cpu::Vectorised([width, normalises, rows = gradient.size(0), activation = layer.activation,
                   gradients = data(gradient), outputs = data(trace.output), results = data(result),
                   normalised = data(trace.normalised), scales = data(trace.scales),
                   gain = data(layer.gain), bias_sum = data(sums.bias), gain_sum = data(sums.gain),
                   offset_sum = data(sums.offset)] {
    for (int64_t row = 0; row < rows; ++row) {
      const float* y = outputs + row * width;
      float* g = results + row * width;
      const auto through = [&](const auto& derivative) {
#pragma omp simd
        for (int64_t i = 0; i < width; ++i) g[i] = gradients[row * width + i] * derivative(y[i]);
      };
      if (activation == Activation::kNone) through([](float) { return 1.0F; });
      if (activation == Activation::kRelu) through([](float v) { return v > 0 ? 1.0F : 0.0F; });
      if (activation == Activation::kTanh) through([](float v) { return 1 - v * v; });
      if (normalises) {
        const float* x = normalised + row * width;
        float mean = 0;
        float slope = 0;
#pragma omp simd reduction(+ : mean, slope)
        for (int64_t i = 0; i < width; ++i) {
          offset_sum[i] += g[i];
          gain_sum[i] += g[i] * x[i];
          g[i] *= gain[i];
          mean += g[i];
          slope += g[i] * x[i];
        }
        mean /= width;
        slope /= width;
        const float scale = scales[row];
#pragma omp simd
        for (int64_t i = 0; i < width; ++i) g[i] = scale * (g[i] - mean - slope * x[i]);
      }
#pragma omp simd
      for (int64_t i = 0; i < width; ++i) bias_sum[i] += g[i];
    }
  });
  return result;
}

// The tensors that `layer` has, taken from `from`, in the order that autograd knows them by.
void AppendTensors(const DenseLayer& layer, const DenseLayer& from, variable_list& list) {
  for (const auto member :
       {&DenseLayer::weight, &DenseLayer::bias, &DenseLayer::gain, &DenseLayer::offset}) {
    if ((layer.*member).defined()) list.push_back(from.*member);
  }
}

struct CpuDense : torch::autograd::Function<CpuDense> {
  struct Tape {
    std::vector<DenseLayer> layers;
    std::vector<Trace> traces;
    bool bf16;
  };

  static Tensor forward(AutogradContext* context, const Tensor& input,
                        at::TensorList /*parameters*/, Tape tape) {
    Tensor x = input;
    for (const DenseLayer& layer : tape.layers) {
      x = tape.traces.emplace_back(Forward(layer, x, tape.bf16)).output;
    }
    // The result will own the tape, so the tape must not own the result.
    tape.traces.back().output = x.tensor_data();
    Remember(*context, std::move(tape));
    return x;
  }

  static variable_list backward(AutogradContext* context, const variable_list& output_gradient) {
    const Tape& tape = Recall<Tape>(*context);
    std::vector<DenseLayer> sums(tape.layers.size());
    std::vector<Tensor> products(tape.layers.size());
    Tensor gradient = output_gradient[0].contiguous();
    for (size_t i = tape.layers.size(); i-- > 0;) {
      products[i] = PullToProduct(tape.layers[i], tape.traces[i], gradient, sums[i]);
      gradient = i > 0 || context->needs_input_grad(0)
                     ? MatMul(ViewOf(products[i]),
                              Packed(ViewOf(tape.layers[i].weight).Transposed(), tape.bf16))
                     : Tensor();
    }
    variable_list gradients = {gradient};
    for (size_t i = 0; i < tape.layers.size(); ++i) {
      if (context->needs_input_grad(gradients.size())) {
        sums[i].weight = MatMul(ViewOf(tape.traces[i].input).Transposed(),
                                Packed(ViewOf(products[i]), tape.bf16));
      }
      AppendTensors(tape.layers[i], sums[i], gradients);
    }
    gradients.emplace_back();  // The tape's.
    return gradients;
  }
};

}  // namespace

Tensor Dense(const Tensor& input, std::span<const DenseLayer> layers, bool bf16) {
  if (!input.is_cpu() || Guided::active() || Tracing::active()) return PlainDense(input, layers);
  Tensor x = input.contiguous();
  if (!at::GradMode::is_enabled()) {
    for (const DenseLayer& layer : layers) x = Forward(layer, x, bf16).output;
    return x;
  }
  variable_list parameters;
  for (const DenseLayer& layer : layers) AppendTensors(layer, layer, parameters);
  return CpuDense::apply(x, at::TensorList(parameters),
                         CpuDense::Tape{.layers = {layers.begin(), layers.end()}, .bf16 = bf16});
}

Tensor PlainDense(const Tensor& input, std::span<const DenseLayer> layers) {
  Tensor x = input;
  for (const DenseLayer& layer : layers) {
    x = layer.bias.defined() ? at::addmm(layer.bias, x, layer.weight) : at::mm(x, layer.weight);
    if (layer.gain.defined())
      x = at::layer_norm(x, x.size(1), layer.gain, layer.offset, kNormEpsilon);
    if (layer.activation == Activation::kRelu) x = Relu(x);
    if (layer.activation == Activation::kTanh) x = x.tanh();
  }
  return x;
}

}  // namespace deguv
