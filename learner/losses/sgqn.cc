// SGQN (Bertoin et al., 2022). The critic's values must not change when all but the pixels that it
// attends to are filled in, and a decoder must find those pixels in a strongly augmented view.

#include "absl/strings/str_cat.h"
#include "learner/auxiliary.h"
#include "ops/guided.h"

namespace deguv {
namespace {

// Doubling a map by repeating its pixels and then convolving is one convolution of the small map,
// with outputs for each of a pixel's four places. This gives that one's weight and bias.
std::array<Tensor, 2> AfterDoubling(const Tensor& weight, const Tensor& bias) {
  const auto along = [](const Tensor& taps, int64_t axis) {
    const std::vector<Tensor> tap = taps.unbind(axis);
    const Tensor none = at::zeros_like(tap[0]);
    return at::cat({at::stack({tap[0], tap[1] + tap[2], none}, axis),
                    at::stack({none, tap[0] + tap[1], tap[2]}, axis)},
                   3);
  };
  return {along(along(weight, 1), 0), bias.repeat(4)};
}

// From such outputs [N, H, W, 4C] to [N, C, 2H, 2W].
Tensor Unfold(const Tensor& maps) {
  return maps.unflatten(3, {2, 2, -1})
      .permute({0, 5, 1, 3, 2, 4})
      .reshape({maps.size(0), -1, 2 * maps.size(1), 2 * maps.size(2)});
}

// Linear, then three convolutions; the last two each follow a doubling of the map.
class Decoder {
 public:
  Decoder(const Config& config, int64_t inputs, Parameters& parameters)
      : size_(config.view_size()),
        side_((size_ + 3) / 4),
        channels_{config.sgqn_channels[0], config.sgqn_channels[1], config.sgqn_channels[2],
                  config.frame_stack * config.view_channels()},
        linear_(DenseNetwork::Linear("linear", inputs, int64_t{channels_[0]} * side_ * side_,
                                     parameters, DenseNetwork::Start::kUniform)),
        small_({side_, {Layer(0, 1), Layer(1, 4)}, /*final_relu=*/true}, parameters.compute()),
        large_({2 * side_, {Layer(2, 4)}, /*final_relu=*/false}, parameters.compute()) {
    for (int i = 0; i < 3; ++i) {
      const double bound = 1 / std::sqrt(9 * channels_[i]);
      const auto add = [&](const char* name, at::IntArrayRef shape) {
        return parameters.Add(absl::StrCat("conv", i, name),
                              parameters.Uniform(shape, -bound, bound));
      };
      weights_[i] = add(".weight", {3, 3, channels_[i], channels_[i + 1]});
      biases_[i] = add(".bias", channels_[i + 1]);
    }
  }

  // Logits with the shape of the views.
  Tensor operator()(const Tensor& input) const {
    const auto [weight, bias] = AfterDoubling(weights_[1], biases_[1]);
    Tensor x = linear_(input).relu().view({-1, channels_[0], side_, side_});
    x = Unfold(small_(x, {weights_[0], biases_[0], weight, bias}));
    x = Unfold(large_(x, AfterDoubling(weights_[2], biases_[2])));
    return x.size(2) == size_ ? x : x.narrow(2, 0, size_).narrow(3, 0, size_);
  }

 private:
  [[nodiscard]] ConvLayer Layer(int index, int places) const {
    return {.inputs = channels_[index],
            .outputs = places * channels_[index + 1],
            .kernel = 3,
            .padding = 1};
  }

  int size_, side_;
  std::array<int, 4> channels_;
  DenseNetwork linear_;
  ConvStack small_, large_;
  std::array<Tensor, 3> weights_, biases_;
};

class Sgqn final : public AuxiliaryLoss {
 public:
  Sgqn(const Networks& networks, Parameters& parameters)
      : networks_(networks),
        decoder_(networks.config, networks.critic.embedding_size() + networks.layout.action_size,
                 parameters) {}

  [[nodiscard]] Tensor CriticTerm(const Lesson& lesson) const override {
    const Tensor views = lesson.Rows(lesson.views, 0);
    const auto [least, most] = at::aminmax(views.detach());
    const Tensor fill = at::lerp(least, most, lesson.draw.Uniform(Stream::kFill, 1, 1));
    const Tensor filled = at::where(Attended(lesson), ByPicture(views), fill).view_as(views);
    return 2 * networks_.config.sgqn_consistency *
           at::mse_loss(Values(lesson, filled), lesson.Rows(lesson.values, 0));
  }

  Tensor operator()(const Lesson& lesson) const override {
    Tensor augmented;
    {
      const at::NoGradGuard no_grad;
      // Under the critic's draws, so that a crop is the same one.
      augmented = networks_.viewer(lesson.batch.now, Streams::kAugmented, lesson.critic_draw).input;
    }
    const Tensor embedding = networks_.critic.Embed(networks_.encoder(augmented));
    const Tensor logits = ByPicture(decoder_(at::cat({embedding, lesson.batch.action}, 1)));
    return at::binary_cross_entropy_with_logits(logits,
                                                Attended(lesson).to(at::kFloat).expand_as(logits));
  }

  [[nodiscard]] bool Embeds() const override { return true; }

 private:
  [[nodiscard]] Tensor ByPicture(const Tensor& views) const {
    return views.unflatten(1, {networks_.config.frame_stack, -1});
  }

  [[nodiscard]] Tensor Values(const Lesson& lesson, const Tensor& views) const {
    return networks_.critic(networks_.encoder(views), lesson.batch.now.state, lesson.batch.action);
  }

  // bool [B, F, 1, H, W]: where the first Q network's saliency reaches that picture's quantile.
  [[nodiscard]] Tensor Attended(const Lesson& lesson) const {
    const Tensor views = lesson.Rows(lesson.views, 0).detach().requires_grad_();
    const Guided guided;
    const Tensor gradient =
        torch::autograd::grad({Values(lesson, views).select(1, 0).sum()}, {views})[0];
    const Tensor saliency = ByPicture(gradient).abs().amax(2, true);
    // To reach a quantile between two values is to reach the higher.
    const Tensor pixels = saliency.flatten(2);
    const auto rank =
        static_cast<int64_t>(std::ceil(networks_.config.sgqn_quantile * (pixels.size(2) - 1)));
    return (pixels >= std::get<0>(pixels.kthvalue(rank + 1, 2, true))).view_as(saliency);
  }

  Networks networks_;
  Decoder decoder_;
};

const bool kAdded = AuxiliaryLosses::Add<Sgqn>();

}  // namespace
}  // namespace deguv
