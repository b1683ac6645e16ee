#include "ops/views.h"

#include "ops/context.h"
#include "ops/frames.h"
#include "ops/kernels/launch.h"
#include "ops/kernels/views.h"
#include "ops/tracing.h"

namespace deguv {
namespace {

using kernels::Pointer;

static_assert(kAugmentationDraws == kernels::kViewDraws);

struct ViewFunction : torch::autograd::Function<ViewFunction> {
  struct Inputs {
    kernels::Views views;
    Tensor colour, mask;  // With the augmentation, these keep the kernel's pointers alive.
    Augmentation augmentation;
  };

  static Tensor forward(AutogradContext* context, const Tensor& mask, const Inputs& inputs) {
    const int64_t streams = inputs.views.draws != nullptr && !inputs.augmentation.alone ? 2 : 1;
    Tensor views = at::empty({streams * mask.size(0), 3 * mask.size(1), mask.size(2), mask.size(3)},
                             mask.options());
    kernels::Launch(kernels::MakeViews{inputs.views, Pointer<float>(views)},
                    mask.size(0) * mask.size(1), mask.device());
    Remember(*context, inputs);
    return views;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradient) {
    const Inputs& inputs = Recall<Inputs>(*context);
    const Tensor above = gradient[0].contiguous();
    const Tensor result = at::empty_like(inputs.mask);
    kernels::Launch(kernels::PullViews{inputs.views, Pointer<float>(above), Pointer<float>(result)},
                    result.size(0) * result.size(1), result.device());
    return {result, Tensor()};
  }
};

}  // namespace

Tensor MaskAndAugment(const Tensor& colour, const Tensor& mask, const Config& config,
                      const Augmentation& augmentation) {
  TORCH_CHECK(mask.dim() == 4 && colour.numel() == 3 * mask.numel(), "a mask of ", mask.sizes(),
              " does not fit pictures of ", colour.sizes());
  if (Tracing::active()) {
    const Tensor masked = (UnitColour(colour) + config.colour_offset) * mask.unsqueeze(2);
    return (masked + config.input_offset).flatten(1, 2);
  }
  const Tensor dense = mask.contiguous();
  const kernels::Views views{
      .colour = Pointer<uint8_t>(colour),
      .mask = Pointer<float>(dense),
      .draws = Pointer<float>(augmentation.draws),
      .overlays = Pointer<uint8_t>(augmentation.overlays),
      .first_augmented = augmentation.alone ? 0 : mask.size(0) * mask.size(1),
      .overlay_count = augmentation.overlays.defined() ? augmentation.overlays.size(0) : 0,
      .stack = static_cast<int>(mask.size(1)),
      .pixels = static_cast<int>(mask.size(2) * mask.size(3)),
      .mask_first = config.mask_first,
      .recolours = config.strong_augmentation != "overlay",
      .colour_offset = static_cast<float>(config.colour_offset),
      .input_offset = static_cast<float>(config.input_offset),
      .overlay_weight = static_cast<float>(config.overlay_weight),
      .matrix_share = config.strong_augmentation == "jitter_or_matrix" ? 0.5F : 0.0F};
  return ViewFunction::apply(dense, ViewFunction::Inputs{views, colour, dense, augmentation});
}

Tensor CompleteViews(Tensor views, const Tensor& depth, const Config& config,
                     const Tensor& corners) {
  if (config.encoder_input != "colour") {
    const Tensor planes = PerStream(EncodeDepth(depth, config), views.size(0));
    views = config.encoder_input == "depth"
                ? planes
                : at::cat({views.unflatten(1, {-1, 3}), planes.unsqueeze(2)}, 2).flatten(1, 2);
  }
  if (config.crop == 0) return views;
  if (corners.defined()) return Crop(views, corners, config.view_size());
  return views.narrow(2, config.crop / 2, config.view_size())
      .narrow(3, config.crop / 2, config.view_size());
}

}  // namespace deguv
