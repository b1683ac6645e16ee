#include "ops/banded_conv.h"

#include "ops/context.h"
#include "ops/cpu/vectorise.h"
#include "ops/guided.h"
#include "ops/kernels/convolve.h"

namespace deguv {
namespace {

using cpu::DivideUp;
using kernels::Band;
using kernels::Convolve;
using kernels::Correlate;
using kernels::Divisor;
using kernels::kGroup;
using kernels::kMostGroups;
using kernels::Maps;
using kernels::TensorCores;
using kernels::Windows;

// Every tensor of pictures here is [N, H, W, C], whatever its order in memory.
Maps MapsOf(const Tensor& pictures, int channels) {
  const bool plain = pictures.scalar_type() == at::kFloat;
  return {.packed = plain ? nullptr : static_cast<kernels::Group*>(pictures.data_ptr()),
          .plain = plain ? pictures.data_ptr<float>() : nullptr,
          .size = static_cast<int>(pictures.size(1)),
          .channels = channels,
          .pixel_stride = static_cast<int>(pictures.stride(2)),
          .channel_stride = static_cast<int>(pictures.stride(3))};
}

Tensor NewPictures(const Tensor& like, int size, int channels, bool packed) {
  return at::empty({like.size(0), size, size, packed ? cpu::RoundUp(channels, kGroup) : channels},
                   like.options().dtype(packed ? at::kBFloat16 : at::kFloat));
}

Band BandOf(const Maps& maps, int width, int padding = 0, int spacing = 1) {
  return {maps, 0, Divisor(maps.groups()), Divisor(width), Divisor(spacing), padding, 0};
}

Windows WindowsOf(const Maps& maps, const ConvLayer& layer, int size, int spacing = 1) {
  return {.band = BandOf(maps, (size - 1) * layer.stride + layer.kernel, layer.padding, spacing),
          .kernel = layer.kernel,
          .stride = layer.stride,
          .size = Divisor(size)};
}

// A layer's three kernels, from the pictures below it and above it.
Convolve Forward(const ConvLayer& layer, const Maps& below, const Maps& above) {
  return {.windows = WindowsOf(below, layer, above.size),
          .tap_stride = layer.inputs * layer.outputs,
          .input_stride = layer.outputs,
          .output_stride = 1,
          .results = above};
}

Convolve Backward(const ConvLayer& layer, const Maps& below, const Maps& above) {
  const ConvLayer turned{.kernel = layer.kernel, .padding = layer.kernel - 1 - layer.padding};
  return {.windows = WindowsOf(above, turned, below.size, layer.stride),
          .tap_stride = -layer.inputs * layer.outputs,
          .input_stride = 1,
          .output_stride = layer.outputs,
          .results = below};
}

Correlate ForWeights(const ConvLayer& layer, const Maps& below, const Maps& above) {
  return {.windows = WindowsOf(below, layer, above.size), .above = BandOf(above, above.size)};
}

// Planes two groups out of step do not collide in the banks while they are filled.
int PlaneFor(int places) { return cpu::RoundUp(places, 8) + 2; }

void SetRows(Windows& windows, int rows) {
  windows.band_rows = rows;
  windows.bands = DivideUp(windows.size.value, rows);
  windows.band.plane =
      PlaneFor(((rows - 1) * windows.stride + windows.kernel) * windows.band.width.value);
}

// These leave the kernel with bands of that many rows.
bool Fits(Convolve& kernel, int rows) {
  SetRows(kernel.windows, rows);
  kernel.groups = std::min(kMostGroups, kernel.results.groups());
  return kernel.shared_groups() <= TensorCores::kSharedGroups;
}

bool Fits(Correlate& kernel, int rows) {
  SetRows(kernel.windows, rows);
  kernel.above.plane = PlaneFor(rows * kernel.above.width.value);
  kernel.groups = std::min(kMostGroups, kernel.above.maps.groups());
  return kernel.shared_groups() <= TensorCores::kSharedGroups;
}

// Takes the fewest bands that fit and give each multiprocessor one. Returns the number of blocks.
int Divide(auto& kernel, int64_t pictures, const TensorCores& cores) {
  Windows& windows = kernel.windows;
  windows.pictures = static_cast<int>(pictures);
  int bands = std::max(1, cores.processors() / windows.pictures);
  while (!Fits(kernel, DivideUp(windows.size.value, bands))) ++bands;
  return std::min(windows.pictures * windows.bands,
                  cores.processors() * TensorCores::kBlocksPerProcessor);
}

void Run(Convolve kernel, int64_t pictures, const TensorCores& cores) {
  const int blocks = Divide(kernel, pictures, cores);
  for (; kernel.first_group < kernel.results.groups(); kernel.first_group += kMostGroups) {
    kernel.groups = std::min(kMostGroups, kernel.results.groups() - kernel.first_group);
    cores.Launch(kernel, blocks);
  }
}

// Returns the gradients of the weight and the bias.
std::pair<Tensor, Tensor> Run(Correlate kernel, int64_t pictures, const Tensor& weight,
                              const TensorCores& cores) {
  const int blocks = Divide(kernel, pictures, cores);
  const int64_t outputs = weight.size(3);
  const Tensor totals = at::empty({blocks, weight.numel() + outputs}, weight.options());
  kernel.totals = totals.data_ptr<float>();
  for (Band& above = kernel.above; above.first_group < above.maps.groups();
       above.first_group += kMostGroups) {
    kernel.groups = std::min(kMostGroups, above.maps.groups() - above.first_group);
    above.groups = Divisor(kernel.groups);
    for (kernel.first_chunk = 0; kernel.first_chunk <= kernel.windows.chunks();
         kernel.first_chunk += Correlate::kMostChunks)
      cores.Launch(kernel, blocks);
  }
  const auto parts = totals.sum(0).split_with_sizes({weight.numel(), outputs});
  return {parts[0].view_as(weight), parts[1]};
}

struct BandedConvolution : torch::autograd::Function<BandedConvolution> {
  struct Plan {
    const ConvShape* shape;
    const TensorCores* cores;
    bool guided;
  };

  static Tensor forward(AutogradContext* context, const Tensor& input, at::TensorList parameters,
                        const Plan& plan) {
    const std::vector<ConvLayer>& layers = plan.shape->layers;
    variable_list saved = {input.permute({0, 2, 3, 1})};  // Activations, with weights between them.
    for (size_t i = 0; i < layers.size(); ++i) {
      const ConvLayer& layer = layers[i];
      const Maps below = MapsOf(saved.back(), layer.inputs);
      const Tensor weight = parameters[2 * i].contiguous();
      const Tensor output = NewPictures(input, layer.OutputSize(below.size), layer.outputs,
                                        /*packed=*/i + 1 < layers.size());
      Convolve kernel = Forward(layer, below, MapsOf(output, layer.outputs));
      kernel.weights = weight.data_ptr<float>();
      kernel.bias = parameters[2 * i + 1].data_ptr<float>();
      kernel.relu = plan.shape->HasRelu(i);
      Run(kernel, input.size(0), *plan.cores);
      saved.insert(saved.end(), {weight, output});
    }
    context->save_for_backward(saved);
    Remember(*context, plan);
    return saved.back();
  }

  static variable_list backward(AutogradContext* context, const variable_list& output_gradient) {
    const auto& [shape, cores, guided] = Recall<Plan>(*context);
    const variable_list saved = context->get_saved_variables();
    variable_list gradients(2 * shape->layers.size() + 2);  // The last is the plan's.
    Tensor gradient = output_gradient[0];
    if (shape->final_relu)
      gradient = at::threshold_backward(guided ? gradient.relu() : gradient, saved.back(), 0);
    gradient = gradient.contiguous();
    const int64_t pictures = gradient.size(0);
    for (size_t i = shape->layers.size(); i-- > 0;) {
      const ConvLayer& layer = shape->layers[i];
      const Tensor& weight = saved[2 * i + 1];
      const Maps below = MapsOf(saved[2 * i], layer.inputs);
      const Maps above = MapsOf(gradient, layer.outputs);
      if (context->needs_input_grad(1)) {
        std::tie(gradients[2 * i + 1], gradients[2 * i + 2]) =
            Run(ForWeights(layer, below, above), pictures, weight, *cores);
      }
      if (i == 0 && !context->needs_input_grad(0)) return gradients;
      const Tensor pulled = at::empty_like(saved[2 * i]);
      Convolve kernel = Backward(layer, MapsOf(pulled, layer.inputs), above);
      kernel.weights = weight.data_ptr<float>() + weight.numel() + kernel.tap_stride;
      kernel.relu = guided && i > 0;
      kernel.gates = below.packed;
      Run(kernel, pictures, *cores);
      gradient = pulled;
    }
    gradients[0] = gradient.permute({0, 3, 1, 2});
    return gradients;
  }
};

}  // namespace

bool FitsInBands(const ConvShape& shape) {
  Maps below{.size = shape.image_size, .channels = shape.layers[0].inputs};
  for (const ConvLayer& layer : shape.layers) {
    const Maps above{.size = layer.OutputSize(below.size), .channels = layer.outputs};
    const auto fits = [](auto kernel) { return Fits(kernel, /*rows=*/1); };
    if (!fits(Forward(layer, below, above)) || !fits(Backward(layer, below, above)) ||
        !fits(ForWeights(layer, below, above)))
      return false;
    below = above;
  }
  return true;
}

Tensor BandedConvolutions(const ConvShape& shape, const TensorCores& cores, const Tensor& input,
                          at::TensorList parameters) {
  return BandedConvolution::apply(input.contiguous(), parameters,
                                  BandedConvolution::Plan{&shape, &cores, Guided::active()});
}

}  // namespace deguv
