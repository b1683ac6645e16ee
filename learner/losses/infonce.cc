// InfoNCE (van den Oord et al., 2018) as DeGuV applies it: one view of an observation must be more
// like the other than like any later observation in the batch.

#include "learner/auxiliary.h"

namespace deguv {
namespace {

Tensor Lengths(const Tensor& rows) {
  return at::linalg_vector_norm(rows, 2, 1, true).clamp_min(1e-12);
}

class InfoNce final : public AuxiliaryLoss {
 public:
  InfoNce(const Networks& networks, Parameters& parameters)
      : networks_(networks), bf16_(parameters.compute().bf16) {}

  Tensor operator()(const Lesson& lesson) const override {
    const Config& config = networks_.config;
    const int stream = config.infonce_query == "clean" ? 0 : 1;
    const Tensor query = lesson.Encode(networks_.encoder, stream);
    const Tensor other = lesson.Rows(lesson.features.detach(), 1 - stream);
    const Tensor later = Later(lesson);
    // Dividing the products, and not the features, spares several passes over the latter.
    const Tensor positive = (query * other).sum(1, true) / Lengths(other);
    Tensor negatives =
        Dense(query, std::array{DenseLayer{.weight = later.t()}}, bf16_) / Lengths(later).t();
    if (!config.infonce_own_negative)
      negatives = negatives - 1e9 * at::eye(query.size(0), query.options());
    const Tensor logits =
        at::cat({positive, negatives}, 1) / (Lengths(query) * config.infonce_temperature);
    return -at::log_softmax(logits, 1).select(1, 0).mean();
  }

 private:
  [[nodiscard]] Tensor Later(const Lesson& lesson) const {
    if (networks_.config.infonce_negatives == "n_step") return lesson.next_features;
    const at::NoGradGuard no_grad;
    const Observation seen =
        lesson.replay.Observe(lesson.batch.rows, DeviceReplay::kAfterOneStep, lesson.draw);
    return networks_.encoder(networks_.viewer(seen, Streams::kClean, lesson.draw).input);
  }

  Networks networks_;
  bool bf16_;
};

const bool kAdded = AuxiliaryLosses::Add<InfoNce>();

}  // namespace
}  // namespace deguv
