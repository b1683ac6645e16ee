#include "ops/conv_stack.h"

#include "ops/context.h"
#include "ops/cpu/conv_runner.h"
#include "ops/guided.h"
#include "ops/kernels/convolve.h"
#include "ops/tracing.h"

namespace deguv {
namespace {

struct CpuConvolution : torch::autograd::Function<CpuConvolution> {
  static Tensor forward(AutogradContext* context, const Tensor& input, at::TensorList parameters,
                        const cpu::ConvPlan* plan) {
    variable_list saved;
    Tensor output = cpu::ConvForward(*plan, input, parameters, &saved);
    saved.insert(saved.end(), parameters.begin(), parameters.end());
    saved.push_back(output);
    context->save_for_backward(std::move(saved));
    Remember(*context, std::pair(plan, Guided::active()));
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradient) {
    const auto [plan, guided] = Recall<std::pair<const cpu::ConvPlan*, bool>>(*context);
    const variable_list saved = context->get_saved_variables();
    const size_t layers = plan->layers.size();
    variable_list gradients = cpu::ConvBackward(
        *plan, saved.back(), gradient[0].contiguous(),
        at::TensorList(saved).slice(layers, 2 * layers), at::TensorList(saved).slice(0, layers),
        {context->needs_input_grad(0), context->needs_input_grad(1), guided});
    gradients.emplace_back();  // The plan's.
    return gradients;
  }
};

}  // namespace

ConvStack::ConvStack(ConvShape shape, const Compute& compute)
    : shape_(std::move(shape)), bf16_(compute.bf16) {
  if (compute.device.is_cpu()) plan_ = std::make_shared<cpu::ConvPlan>(shape_, bf16_);
#ifdef DEGUV_CUDA
  if (!plan_ && compute.fused && bf16_ && FitsInBands(shape_)) cores_ = &kernels::CudaTensorCores();
#endif
}

Tensor ConvStack::operator()(const Tensor& input, at::TensorList parameters) const {
  const int size = shape_.image_size;
  TORCH_CHECK(input.scalar_type() == at::kFloat &&
                  input.sizes().slice(1).equals({shape_.layers[0].inputs, size, size}),
              "a convolution stack was given ", input.toString(), input.sizes());
  if (Tracing::active()) return Plain(input, parameters);
  if (!plan_) {
    return cores_ != nullptr ? BandedConvolutions(shape_, *cores_, input, parameters)
                             : Plain(input, parameters);
  }
  if (at::GradMode::is_enabled()) {
    return CpuConvolution::apply(input.contiguous(), parameters, plan_.get());
  }
  return cpu::ConvForward(*plan_, input.contiguous(), parameters, nullptr);
}

Tensor ConvStack::Plain(const Tensor& input, at::TensorList parameters) const {
  const at::ScalarType type = bf16_ ? at::kBFloat16 : at::kFloat;
  const auto working_copy = [&](const Tensor& tensor) {
    return tensor.to(type, false, false, at::MemoryFormat::ChannelsLast);
  };
  Tensor x = working_copy(input);
  for (size_t i = 0; i < shape_.layers.size(); ++i) {
    const ConvLayer& layer = shape_.layers[i];
    x = at::conv2d(x, working_copy(parameters[2 * i].permute({3, 2, 0, 1})),
                   parameters[2 * i + 1].to(type), layer.stride, layer.padding);
    if (shape_.HasRelu(i)) x = Relu(x);
  }
  return x.permute({0, 2, 3, 1}).to(at::kFloat).contiguous();
}

}  // namespace deguv
