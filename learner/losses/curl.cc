// CURL (Srinivas et al., 2020): among the batch, an observation must pick out another weakly
// augmented view of itself, by a learned bilinear product.

#include "learner/auxiliary.h"

namespace deguv {
namespace {

class Curl final : public AuxiliaryLoss {
 public:
  Curl(const Networks& networks, Parameters& parameters) : networks_(networks) {
    const int64_t size = networks.critic.embedding_size();
    bilinear_ = parameters.Add("bilinear", parameters.Uniform({size, size}, 0, 1));
  }

  Tensor operator()(const Lesson& lesson) const override {
    Tensor keys;
    {
      const at::NoGradGuard no_grad;
      keys = networks_.slow_critic.Embed(networks_.slow_encoder(FreshView(lesson, lesson.draw)));
    }
    const Tensor anchors =
        networks_.critic.Embed(networks_.config.curl_fresh_anchor
                                   ? networks_.encoder(FreshView(lesson, lesson.draw.Fork(0)))
                                   : lesson.Encode(networks_.encoder, 0));
    return -at::log_softmax(anchors.mm(bilinear_).mm(keys.t()), 1).diagonal().mean();
  }

  [[nodiscard]] bool Embeds() const override { return true; }

 private:
  [[nodiscard]] Tensor FreshView(const Lesson& lesson, const Draw& draw) const {
    const at::NoGradGuard no_grad;
    const Observation seen = lesson.replay.Observe(lesson.batch.rows, DeviceReplay::kNow, draw);
    return networks_.viewer(seen, Streams::kClean, draw).input;
  }

  Networks networks_;
  Tensor bilinear_;
};

const bool kAdded = AuxiliaryLosses::Add<Curl>();

}  // namespace
}  // namespace deguv
