// The update of DeGuV (Pham et al.), on SAC. docs/deguv.md sets it beside the paper.

#include "learner/agent.h"

#include "common/status.h"

namespace deguv {
namespace {

constexpr std::array kLossNames = {"critic", "actor", "temperature", "auxiliary"};

Tensor SealedLogAlpha(const Config& config, Parameters& parameters) {
  Tensor log_alpha =
      parameters.Add("log_alpha", at::full({1}, std::log(config.initial_temperature), at::kFloat));
  parameters.Seal();
  return log_alpha;
}

}  // namespace

Agent::Agent(const Config& config, const Layout& layout, const Compute& compute,
             const Tensor& overlays)
    : config_(config),
      action_size_(layout.action_size),
      overlays_(overlays.to(compute.device)),
      auxiliary_loss_(MakeAuxiliaryLoss(config, compute)),
      policy_(config, layout, compute, config.seed),
      critic_("critic", config, layout, policy_.encoder().feature_size(), compute),
      target_critic_("target_critic", config, layout, policy_.encoder().feature_size(), compute),
      temperature_("temperature", compute, config.seed),
      log_alpha_(SealedLogAlpha(config, temperature_)),
      masker_adam_("masker", policy_.groups()[0],
                   {.rate = config.masker_learning_rate, .clip = config.gradient_clip}),
      encoder_adam_("encoder", policy_.groups()[1],
                    {.rate = config.learning_rate, .clip = config.gradient_clip}),
      critic_adam_("critic", critic_.parameters(),
                   {.rate = config.learning_rate, .clip = config.gradient_clip}),
      actor_adam_("actor", policy_.groups()[2], {.rate = config.learning_rate}),
      temperature_adam_("temperature", temperature_,
                        {.rate = config.temperature_learning_rate, .beta1 = 0.5}),
      auxiliary_adam_("auxiliary", policy_.groups()[1], {.rate = config.auxiliary_learning_rate}),
      draw_{.seed = static_cast<uint64_t>(config.seed),
            .update = at::zeros({}, compute.floats().dtype(at::kLong))},
      fault_(at::zeros_like(draw_.update)),
      with_actor_(Repeater::Make(compute)),
      without_actor_(Repeater::Make(compute)) {
  target_critic_.parameters().flat().copy_(critic_.parameters().flat());
  for (const Parameters& group : policy_.groups()) {
    averages_.push_back(config.average_updates > 0 ? group.flat().clone() : group.flat());
  }
}

void Agent::Update(const DeviceReplay& replay) {
  (ActorIsDue() ? with_actor_ : without_actor_)->Run([&] { Learn(replay.Sample(draw_)); });
  ++updates_;
}

void Agent::Update(const Batch& batch) {
  Learn(batch);
  ++updates_;
}

void Agent::Learn(const Batch& batch) {
  const int64_t size = batch.action.size(0);
  const auto noise =
      draw_.Normal(Stream::kActionNoise, size, int64_t{2} * action_size_).chunk(2, 1);
  Augmentation augmentation;
  if (config_.strong_augmentation != "none") {
    augmentation = {draw_.Uniform(Stream::kAugmentation, size, kAugmentationDraws), overlays_};
  }

  Tensor next_features;
  {
    const at::NoGradGuard no_grad;
    next_features = policy_.Features(batch.next, policy_.Mask(batch.next));
    last_target_ = TdTarget(batch, next_features, noise[0]);
  }

  // The masker and the encoder learn from the critic, through both streams.
  const Tensor mask = policy_.Mask(batch.now);
  const Tensor views = MaskAndAugment(batch.now.colour, mask, config_, augmentation);
  const Tensor features = policy_.encoder()(views);  // B clean, then B augmented.
  const Tensor clean = features.detach().slice(0, 0, size);
  const auto auxiliary = [&](const Tensor& augmented) {
    return config_.auxiliary_weight *
           Record(kAuxiliary, auxiliary_loss_({augmented, clean, next_features}));
  };
  Tensor loss = Record(kCritic, CriticLoss(batch, features, last_target_));
  if (auxiliary_loss_ && !config_.auxiliary_own_step)
    loss = loss + auxiliary(features.slice(0, size));
  Minimise(kCritic, loss, {&masker_adam_, &encoder_adam_, &critic_adam_});

  if (ActorIsDue()) {
    // Detached, so that the actor's loss cannot reshape the encoder or the masker.
    UpdateActor(clean, batch.now.state, noise[1]);
    Track(target_critic_.parameters().flat(), critic_.parameters().flat(), config_.target_rate);
    TrackAverages();
  }
  if (auxiliary_loss_ && config_.auxiliary_own_step) {
    Minimise(kAuxiliary, auxiliary(policy_.encoder()(views.detach().slice(0, size))),
             {&auxiliary_adam_});
  }

  last_mask_ = mask.detach();
  draw_.update.add_(1);
}

// y = r + discount (Q_target(s', a') - alpha log pi(a' | s')), with a' from the online actor.
Tensor Agent::TdTarget(const Batch& batch, const Tensor& next_features, const Tensor& noise) const {
  const ActionSample next = policy_.Sample(next_features, batch.next.state, noise);
  Tensor value = Value(target_critic_(next_features, batch.next.state, next.action));
  if (config_.entropy_in_target) value = value - log_alpha_.exp() * next.LogProbability();
  return at::addcmul(batch.reward, batch.discount, value);
}

// SVEA's loss: each stream is held to the one clean target. Mean over streams, sum over both Qs.
Tensor Agent::CriticLoss(const Batch& batch, const Tensor& features, const Tensor& target) const {
  const auto per_stream = [streams = features.size(0) / target.size(0)](const Tensor& tensor) {
    return at::cat(std::vector(streams, tensor));
  };
  const Tensor values = critic_(features, per_stream(batch.now.state), per_stream(batch.action));
  return 2 * at::mse_loss(values, per_stream(target).expand_as(values));
}

void Agent::UpdateActor(const Tensor& features, const Tensor& state, const Tensor& noise) {
  const ActionSample sample = policy_.Sample(features, state, noise);
  const Tensor log_probability = sample.LogProbability();
  const Tensor alpha = log_alpha_.exp();
  const Tensor loss =
      (alpha.detach() * log_probability - Value(critic_(features, state, sample.action))).mean();
  Minimise(kActor, Record(kActor, loss), {&actor_adam_});

  // Alpha rises while the entropy is below its target.
  const Tensor surplus =
      at::rsub(log_probability.detach().mean(), -config_.target_entropy * action_size_);
  Minimise(kTemperature, Record(kTemperature, alpha * surplus), {&temperature_adam_});
}

void Agent::TrackAverages() {
  if (config_.average_updates == 0) return;
  const double rate =
      std::min(1.0, static_cast<double>(config_.actor_every) / config_.average_updates);
  for (size_t i = 0; i < averages_.size(); ++i)
    Track(averages_[i], policy_.groups()[i].flat(), rate, actor_adam_.steps());
}

Tensor Agent::Value(const Tensor& both) const {
  return config_.critic_reduction == "min" ? std::get<0>(both.min(1, true)) : both.mean(1, true);
}

Tensor Agent::Record(Loss which, const Tensor& loss) {
  losses_[which] = loss.detach();
  return loss;
}

void Agent::Minimise(Loss which, const Tensor& loss, const std::vector<Optimiser*>& optimisers) {
  Optimiser::Minimise({.loss = loss, .fault = fault_, .code = which + 1}, optimisers);
}

absl::Status Agent::CheckHealth() const {
  const auto fault = fault_.item<int64_t>();
  if (fault == 0) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat("the ", kLossNames.at(fault - 1),
                                         " loss or its gradient was not finite by update ",
                                         updates_));
}

std::map<std::string, double> Agent::Statistics() const {
  const auto mean = [](const Tensor& tensor) {
    return tensor.defined() ? tensor.mean(at::kFloat).item<double>() : NAN;
  };
  const Tensor& mask = last_mask_;
  std::map<std::string, double> statistics = {
      {"alpha", mean(log_alpha_.detach().exp())},
      {"target_q", mean(last_target_)},
      {"mask_mean", mean(mask)},
      {"mask_saturation", mean(mask.defined() ? (mask <= 0) | (mask >= 1) : mask)}};
  for (int i = 0; i < kLosses; ++i)
    statistics[absl::StrCat(kLossNames[i], "_loss")] = mean(losses_[i]);
  return statistics;
}

NamedTensors Agent::EvaluationWeights(const std::string& prefix) const {
  NamedTensors weights;
  for (size_t i = 0; i < averages_.size(); ++i)
    weights.merge(policy_.groups()[i].Name(averages_[i], prefix));
  return weights;
}

NamedTensors Agent::State() const {
  NamedTensors state = policy_.Weights();
  state["updates"] = draw_.update;
  state.merge(EvaluationWeights(kEvaluationPrefix));
  for (const Parameters* group :
       {&critic_.parameters(), &target_critic_.parameters(), &temperature_}) {
    state.merge(group->Name(group->flat()));
  }
  for (const Optimiser* optimiser : optimisers()) state.merge(optimiser->State());
  return state;
}

absl::Status Agent::Restore(const NamedTensors& state) {
  RETURN_IF_ERROR(CopyTensors(state, State()));
  updates_ = draw_.update.item<int64_t>();
  return absl::OkStatus();
}

NamedTensors Agent::Gradients() const {
  NamedTensors gradients;
  for (const Optimiser* optimiser : optimisers()) gradients.merge(optimiser->Gradients());
  return gradients;
}

std::array<const Optimiser*, 6> Agent::optimisers() const {
  return {&masker_adam_, &encoder_adam_,     &critic_adam_,
          &actor_adam_,  &temperature_adam_, &auxiliary_adam_};
}

}  // namespace deguv
