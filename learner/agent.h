// The networks, their optimisers and the one update function.
#pragma once

#include <map>
#include <string>

#include "learner/auxiliary.h"
#include "learner/critic.h"
#include "learner/device_replay.h"
#include "learner/optimiser.h"
#include "ops/repeater.h"
#include "policy/policy.h"

namespace deguv {

// Not thread-safe. Only CheckHealth and Statistics wait for the device.
class Agent {
 public:
  Agent(const Config& config, const Layout& layout, const Compute& compute, const Tensor& overlays);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;

  // What the next update, and the sampling of its batch, draw from.
  [[nodiscard]] const Draw& draw() const { return draw_; }
  // Draws a batch and learns from it. On a GPU that is one graph, so give it one replay only.
  void Update(const DeviceReplay& replay);
  void Update(const Batch& batch);
  [[nodiscard]] int64_t updates() const { return updates_; }

  // Fails, naming the loss, if one has not been finite. No weight has moved since.
  [[nodiscard]] absl::Status CheckHealth() const;
  // The latest losses, and how much the mask keeps. The keys are always the same.
  [[nodiscard]] std::map<std::string, double> Statistics() const;

  // Views of the policy's weights: the newest, and those that evaluation scores.
  [[nodiscard]] NamedTensors ActingWeights() const { return policy_.Weights(); }
  [[nodiscard]] NamedTensors EvaluationWeights(const std::string& prefix = "") const;
  // Views of everything that the next update depends on.
  [[nodiscard]] NamedTensors State() const;
  absl::Status Restore(const NamedTensors& state);
  [[nodiscard]] NamedTensors Gradients() const;

 private:
  enum Loss : uint8_t { kCritic, kActor, kTemperature, kAuxiliary, kLosses };

  [[nodiscard]] bool ActorIsDue() const { return updates_ % config_.actor_every == 0; }
  void Learn(const Batch& batch);
  [[nodiscard]] Tensor TdTarget(const Batch& batch, const Tensor& next_features,
                                const Tensor& noise) const;
  [[nodiscard]] Tensor CriticLoss(const Batch& batch, const Tensor& features,
                                  const Tensor& target) const;
  void UpdateActor(const Tensor& features, const Tensor& state, const Tensor& noise);
  void TrackAverages();
  [[nodiscard]] Tensor Value(const Tensor& both) const;
  // Notes the loss for Statistics.
  Tensor Record(Loss which, const Tensor& loss);
  void Minimise(Loss which, const Tensor& loss, const std::vector<Optimiser*>& optimisers);
  [[nodiscard]] std::array<const Optimiser*, 6> optimisers() const;

  const Config config_;
  const int action_size_;
  const Tensor overlays_;
  const AuxiliaryLoss auxiliary_loss_;

  Policy policy_;
  Critic critic_, target_critic_;
  Parameters temperature_;
  Tensor log_alpha_;
  std::vector<Tensor> averages_;  // Of each of the policy's groups.
  Optimiser masker_adam_, encoder_adam_, critic_adam_, actor_adam_, temperature_adam_,
      auxiliary_adam_;

  Draw draw_;
  int64_t updates_ = 0;
  Tensor fault_;  // 0, or 1 more than the Loss that was not finite.
  std::array<Tensor, kLosses> losses_;
  Tensor last_mask_, last_target_;
  const std::unique_ptr<Repeater> with_actor_, without_actor_;
};

inline constexpr const char* kEvaluationPrefix = "evaluation/";

}  // namespace deguv
