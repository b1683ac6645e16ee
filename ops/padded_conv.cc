#include "ops/padded_conv.h"

#include "ops/context.h"
#include "ops/guided.h"
#include "ops/kernels/channels.h"
#include "ops/kernels/launch.h"

namespace deguv {
namespace {

using kernels::Group;
using kernels::kGroupChannels;

// Every picture here is [N, C, H, W], whatever its order in memory.
constexpr auto kChannelsLast = at::MemoryFormat::ChannelsLast;

int64_t Padded(int64_t channels) { return cpu::RoundUp(channels, kGroupChannels); }

template <typename T>
Group<T>* GroupsOf(const Tensor& padded) {
  if (!padded.defined()) return nullptr;
  TORCH_CHECK(padded.is_contiguous(kChannelsLast));
  return reinterpret_cast<Group<T>*>(padded.data_ptr<T>());
}

void ForTypeOf(const Tensor& padded, const auto& work) {
  padded.scalar_type() == at::kFloat ? work(float{}) : work(at::BFloat16{});
}

void Repack(const Tensor& plain, const Tensor& padded, bool to_padded) {
  const int64_t pixels = plain.size(2) * plain.size(3);
  const bool planar = plain.is_contiguous();
  TORCH_CHECK(planar || plain.is_contiguous(kChannelsLast));
  ForTypeOf(padded, [&]<typename T>(T) {
    kernels::Launch(kernels::Repack<T>{.plain = plain.data_ptr<float>(),
                                       .padded = GroupsOf<T>(padded),
                                       .pixels = static_cast<int>(pixels),
                                       .channels = static_cast<int>(plain.size(1)),
                                       .groups = static_cast<int>(padded.size(1) / kGroupChannels),
                                       .pixel_stride = planar ? 1 : plain.size(1),
                                       .channel_stride = planar ? pixels : 1,
                                       .to_padded = to_padded},
                    plain.size(0), plain.device());
  });
}

Tensor Pad(const Tensor& plain, at::ScalarType type) {
  Tensor padded = at::empty({plain.size(0), Padded(plain.size(1)), plain.size(2), plain.size(3)},
                            plain.options().dtype(type), kChannelsLast);
  Repack(plain, padded, /*to_padded=*/true);
  return padded;
}

Tensor Unpad(const Tensor& padded, int64_t channels, at::MemoryFormat format) {
  Tensor plain = at::empty({padded.size(0), channels, padded.size(2), padded.size(3)},
                           padded.options().dtype(at::kFloat), format);
  Repack(plain, padded.contiguous(kChannelsLast), /*to_padded=*/false);
  return plain;
}

// Zeroes the gradient where `output`, if there is one, is not positive. Returns its sum by channel.
Tensor GateAndSum(const Tensor& gradient, const Tensor& output) {
  const int64_t groups = gradient.size(1) / kGroupChannels;
  const int64_t lanes = std::max<int64_t>(1, kernels::kTeamSize / groups) * groups;
  const int64_t count = gradient.numel() / kGroupChannels;
  const int64_t items = cpu::DivideUp(count, lanes * kernels::GateAndSum<float>::kRounds);
  const Tensor sums =
      at::empty({items * lanes / groups, gradient.size(1)}, gradient.options().dtype(at::kFloat));
  ForTypeOf(gradient, [&]<typename T>(T) {
    kernels::Launch(kernels::GateAndSum<T>{.gradient = GroupsOf<T>(gradient),
                                           .output = GroupsOf<T>(output),
                                           .count = count,
                                           .lanes = static_cast<int>(lanes),
                                           .sums = static_cast<Group<float>*>(sums.data_ptr())},
                    items, gradient.device());
  });
  return sums.sum(0);
}

Tensor Convolve(const ConvLayer& layer, bool relu, const Tensor& input, const Tensor& weight,
                const Tensor& bias) {
  if (relu && input.is_cuda()) {
    return at::cudnn_convolution_relu(input, weight, bias, {layer.stride, layer.stride},
                                      {layer.padding, layer.padding}, {1, 1}, /*groups=*/1);
  }
  const Tensor output = at::conv2d(input, weight, bias, layer.stride, layer.padding);
  return relu ? output.relu_() : output;
}

struct PaddedConvolution : torch::autograd::Function<PaddedConvolution> {
  static Tensor forward(AutogradContext* context, const Tensor& input, at::TensorList parameters,
                        const ConvShape* shape) {
    const at::ScalarType type = parameters[0].scalar_type();
    variable_list saved = {Pad(input, type)};  // Activations, with the weights between them.
    for (size_t i = 0; i < shape->layers.size(); ++i) {
      const Tensor output = Convolve(shape->layers[i], shape->HasRelu(i), saved.back(),
                                     parameters[2 * i], parameters[2 * i + 1].to(type));
      saved.insert(saved.end(), {parameters[2 * i], output.contiguous(kChannelsLast)});
    }
    context->save_for_backward(saved);
    Remember(*context, std::pair(shape, Guided::active()));
    return Unpad(saved.back(), shape->layers.back().outputs, kChannelsLast);
  }

  static variable_list backward(AutogradContext* context, const variable_list& above) {
    const auto& [known, guided] = Recall<std::pair<const ConvShape*, bool>>(*context);
    const ConvShape& shape = *known;
    const variable_list saved = context->get_saved_variables();
    variable_list gradients(2 * shape.layers.size() + 2);  // The last is the shape's.
    Tensor gradient = Pad(above[0].contiguous(kChannelsLast), saved[0].scalar_type());
    for (size_t i = shape.layers.size(); i-- > 0;) {
      const ConvLayer& layer = shape.layers[i];
      gradient = gradient.contiguous(kChannelsLast);
      if (guided && shape.HasRelu(i)) gradient.relu_();
      gradients[2 * i + 2] = GateAndSum(gradient, shape.HasRelu(i) ? saved[2 * i + 2] : Tensor());
      std::tie(gradient, gradients[2 * i + 1], std::ignore) = at::convolution_backward(
          gradient, saved[2 * i], saved[2 * i + 1], std::nullopt, {layer.stride, layer.stride},
          {layer.padding, layer.padding}, {1, 1}, /*transposed=*/false, {0, 0}, /*groups=*/1,
          {i > 0 || context->needs_input_grad(0), context->needs_input_grad(1), false});
    }
    if (context->needs_input_grad(0))
      gradients[0] = Unpad(gradient, shape.layers[0].inputs, at::MemoryFormat::Contiguous);
    return gradients;
  }
};

}  // namespace

Tensor PaddedConvolutions(const ConvShape& shape, bool bf16, const Tensor& input,
                          at::TensorList parameters) {
  variable_list padded;
  for (size_t i = 0; i < shape.layers.size(); ++i) {
    const int64_t inputs = Padded(shape.layers[i].inputs) - shape.layers[i].inputs;
    const int64_t outputs = Padded(shape.layers[i].outputs) - shape.layers[i].outputs;
    padded.push_back(at::constant_pad_nd(parameters[2 * i], {0, outputs, 0, inputs})
                         .permute({3, 2, 0, 1})
                         .to(bf16 ? at::kBFloat16 : at::kFloat, false, true, kChannelsLast));
    padded.push_back(at::constant_pad_nd(parameters[2 * i + 1], {0, outputs}));
  }
  return PaddedConvolution::apply(input.contiguous(), at::TensorList(padded), &shape)
      .permute({0, 2, 3, 1});
}

}  // namespace deguv
