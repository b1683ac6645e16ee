// The networks, their optimisers and the one update function.
#pragma once

#include <deque>
#include <map>
#include <numeric>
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
  // The same with no graph.
  void UpdateDirectly(const DeviceReplay& replay);
  [[nodiscard]] int64_t updates() const { return updates_; }
  // After so many updates, the kinds of update repeat.
  [[nodiscard]] int period() const {
    return std::lcm(config_.actor_every, auxiliary_loss_ ? config_.auxiliary_every : 1);
  }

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
  [[nodiscard]] bool AuxiliaryIsDue() const {
    return auxiliary_loss_ && updates_ % config_.auxiliary_every == 0;
  }
  void Learn(const DeviceReplay& replay);
  // Also notes the next state's features.
  [[nodiscard]] Tensor TdTarget(Lesson& lesson, const Tensor& noise) const;
  void UpdateCritic(Lesson& lesson, const Tensor& target);
  void UpdateActor(const Lesson& lesson, const Tensor& noise);
  void TrackTargets();
  void TrackAverages();
  [[nodiscard]] Tensor Value(const Tensor& both) const;
  Tensor AuxiliaryTerm(const Lesson& lesson);
  // Notes the loss for Statistics.
  Tensor Record(Loss which, const Tensor& loss);
  void Minimise(Loss which, const Tensor& loss, const std::vector<Optimiser*>& optimisers);
  Optimiser* AddOptimiser(std::string name, const Parameters& parameters,
                          const AdamOptions& options);
  void AddOptimisers();

  const Config config_;
  const int action_size_;

  Policy policy_;
  const Viewer viewer_;
  Critic critic_, target_critic_;
  Parameters target_encoder_weights_, temperature_, auxiliary_weights_;
  std::optional<Encoder> target_encoder_;
  Tensor log_alpha_;
  std::unique_ptr<AuxiliaryLoss> auxiliary_loss_;
  std::vector<Tensor> averages_;  // Of each of the policy's groups.

  std::deque<Optimiser> optimisers_;
  // Those that each step moves. The joint one is the critic's, with the auxiliary loss in it.
  std::vector<Optimiser*> critic_step_, joint_step_, auxiliary_step_;
  Optimiser *actor_adam_ = nullptr, *temperature_adam_ = nullptr;

  Draw draw_;
  int64_t updates_ = 0;
  Tensor fault_;  // 0, or 1 more than the Loss that was not finite.
  std::array<Tensor, kLosses> losses_;
  Tensor last_mask_, last_target_;
  // By whether the actor is due, and whether the auxiliary loss is.
  std::map<std::pair<bool, bool>, std::unique_ptr<Repeater>> repeaters_;
};

}  // namespace deguv
