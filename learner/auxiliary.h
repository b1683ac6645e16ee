// The part that gives the encoder a loss besides the critic's. Each file in losses/ is one.
#pragma once

#include "learner/critic.h"
#include "learner/device_replay.h"
#include "learner/viewer.h"
#include "policy/parts.h"

namespace deguv {

// The agent's own, which outlive a loss.
struct Networks {
  const Config& config;
  Layout layout;
  const Viewer& viewer;
  const Encoder& encoder;
  const Critic& critic;
  // Slow copies if there is a target encoder, and otherwise the two above.
  const Encoder& slow_encoder;
  const Critic& slow_critic;
};

// What an update has computed for the critic. Tensors have B rows for each of its streams, the
// clean one first. In a step of the loss's own, they date from before the critic's step.
struct Lesson {
  [[nodiscard]] Tensor Rows(const Tensor& streams, int64_t stream) const {
    return streams.narrow(0, stream * batch.rows.size(0), batch.rows.size(0));
  }
  // One stream's features, with a gradient that reaches the encoder's present weights.
  [[nodiscard]] Tensor Encode(const Encoder& encoder, int64_t stream) const {
    return features.requires_grad() ? Rows(features, stream) : encoder(Rows(views, stream));
  }

  const DeviceReplay& replay;
  const Batch& batch;
  Draw critic_draw;  // What made the batch and these views.
  Draw draw;         // The loss's own, to fork as it needs.
  Tensor views, features, values;
  Tensor next_features;  // B rows, with no gradient.
};

// Its methods must queue the same work every time, and read no result: a GPU records them once.
class AuxiliaryLoss {
 public:
  virtual ~AuxiliaryLoss() = default;

  // A scalar. It trains the encoder, and the parameters that the constructor added.
  virtual Tensor operator()(const Lesson& lesson) const = 0;

  // Whether it uses Critic::Embed, whose weights it then trains too.
  [[nodiscard]] virtual bool Embeds() const { return false; }
  // A term for the critic's own loss, at every update.
  [[nodiscard]] virtual Tensor CriticTerm(const Lesson& /*lesson*/) const { return {}; }
  // For weights that are not trained: moving them after each step, and naming them for checkpoints.
  virtual void AfterStep() const {}
  [[nodiscard]] virtual NamedTensors State() const { return {}; }
};

using AuxiliaryLosses = Parts<AuxiliaryLoss, const Networks&, Parameters&>;

}  // namespace deguv
