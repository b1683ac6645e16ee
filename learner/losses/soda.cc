// SODA (Hansen and Wang, 2021): from a strongly augmented view, predict what an averaged copy of
// the encoder makes of a clean one. It draws a batch of its own.

#include "learner/auxiliary.h"
#include "ops/adam.h"

namespace deguv {
namespace {

constexpr const char* kProjector = "projector";

// Linear, BatchNorm on the batch's own statistics, ReLU, linear.
class Perceptron {
 public:
  Perceptron(const std::string& name, int64_t inputs, int64_t width, Parameters& parameters)
      : first_(DenseNetwork::Linear(name + ".first", inputs, width, parameters)),
        gain_(parameters.Add(name + ".gain", at::ones(width))),
        offset_(parameters.Add(name + ".offset", at::zeros(width))),
        second_(DenseNetwork::Linear(name + ".second", width, width, parameters)) {}

  Tensor operator()(const Tensor& x) const {
    return second_(at::batch_norm(first_(x), gain_, offset_, {}, {}, /*training=*/true,
                                  /*momentum=*/0, /*eps=*/1e-5, /*cudnn_enabled=*/false)
                       .relu());
  }

 private:
  DenseNetwork first_;
  Tensor gain_, offset_;
  DenseNetwork second_;
};

Tensor Unit(const Tensor& rows) {
  return rows / at::linalg_vector_norm(rows, 2, 1, true).clamp_min(1e-12);
}

class Soda final : public AuxiliaryLoss {
 public:
  Soda(const Networks& networks, Parameters& parameters)
      : networks_(networks),
        projector_(kProjector, networks.encoder.feature_size(), width(), parameters),
        predictor_("predictor", width(), width(), parameters),
        averages_{Parameters("soda_encoder", parameters.compute(), {}),
                  Parameters("soda", parameters.compute(), {})},
        average_encoder_(networks.config, averages_[0]),
        average_projector_(kProjector, networks.encoder.feature_size(), width(), averages_[1]) {
    parameters.Seal();
    followed_ = {networks.encoder.parameters().flat(), parameters.Only(kProjector).flat()};
    for (size_t i = 0; i < averages_.size(); ++i) {
      averages_[i].Seal();
      averages_[i].flat().copy_(followed_[i]);
    }
  }

  Tensor operator()(const Lesson& lesson) const override {
    const Tensor rows = lesson.replay.DrawRows(lesson.draw, networks_.config.soda_batch_size);
    const auto view = [&](Streams streams, const Draw& draw) {
      return networks_.viewer(lesson.replay.Observe(rows, DeviceReplay::kNow, draw), streams, draw)
          .input;
    };
    Tensor augmented;
    Tensor target;
    {
      const at::NoGradGuard no_grad;
      augmented = view(Streams::kAugmented, lesson.draw);
      target =
          Unit(average_projector_(average_encoder_(view(Streams::kClean, lesson.draw.Fork(0)))));
    }
    return at::mse_loss(Unit(predictor_(projector_(networks_.encoder(augmented)))), target);
  }

  void AfterStep() const override {
    for (size_t i = 0; i < averages_.size(); ++i)
      Track(averages_[i].flat(), followed_[i], networks_.config.soda_rate);
  }

  [[nodiscard]] NamedTensors State() const override {
    NamedTensors state;
    for (const Parameters& group : averages_) state.merge(group.Name(group.flat()));
    return state;
  }

 private:
  [[nodiscard]] int64_t width() const { return networks_.config.soda_width; }

  Networks networks_;
  Perceptron projector_, predictor_;
  std::array<Parameters, 2> averages_;
  Encoder average_encoder_;
  Perceptron average_projector_;
  std::array<Tensor, 2> followed_;
};

const bool kAdded = AuxiliaryLosses::Add<Soda>();

}  // namespace
}  // namespace deguv
