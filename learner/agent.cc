// The one update of every algorithm. docs/algorithms.md sets it beside the papers.

#include "learner/agent.h"

#include "common/status.h"
#include "learner/mask_prior.h"

namespace deguv {
namespace {

constexpr std::array kLossNames = {"critic", "actor", "temperature", "auxiliary"};

enum Fork : uint8_t { kNextState, kAuxiliaryLoss };

}  // namespace

Agent::Agent(const Config& config, const Layout& layout, const Compute& compute,
             const Tensor& overlays)
    : config_(config),
      action_size_(layout.action_size),
      policy_(config, layout, compute, config.seed),
      viewer_(config, policy_, overlays.to(compute.device)),
      critic_("critic", config, layout, policy_.encoder().feature_size(), compute),
      target_critic_("target_critic", config, layout, policy_.encoder().feature_size(), compute),
      target_encoder_weights_("target_encoder", compute, {}),
      temperature_("temperature", compute, config.seed),
      auxiliary_weights_("auxiliary", compute, config.seed),
      log_alpha_(temperature_.Add("log_alpha",
                                  at::full({1}, std::log(config.initial_temperature), at::kFloat))),
      draw_{.seed = static_cast<uint64_t>(config.seed),
            .update = at::zeros({}, compute.floats().dtype(at::kLong))},
      fault_(at::zeros_like(draw_.update)) {
  const Encoder& encoder = policy_.encoder();
  if (config.target_encoder_rate > 0) target_encoder_.emplace(config, target_encoder_weights_);
  auxiliary_loss_ = AuxiliaryLosses::Make(
      config.auxiliary_loss,
      {config_, layout, viewer_, encoder, critic_, target_encoder_ ? *target_encoder_ : encoder,
       target_encoder_ ? target_critic_ : critic_},
      auxiliary_weights_);
  for (Parameters* group : {&target_encoder_weights_, &temperature_, &auxiliary_weights_})
    group->Seal();

  target_critic_.parameters().flat().copy_(critic_.parameters().flat());
  if (target_encoder_) target_encoder_weights_.flat().copy_(encoder.parameters().flat());
  for (const Parameters& group : policy_.groups())
    averages_.push_back(config.average_updates > 0 ? group.flat().clone() : group.flat());
  AddOptimisers();
}

void Agent::AddOptimisers() {
  const auto& [masker, encoder, actor] = policy_.groups();
  const AdamOptions by_critic{
      .rate = config_.learning_rate, .clip = config_.gradient_clip, .decay = config_.weight_decay};
  Optimiser* encoder_adam = AddOptimiser("encoder", encoder, by_critic);
  critic_step_ = {
      AddOptimiser("masker", masker,
                   {.rate = config_.masker_learning_rate, .clip = config_.gradient_clip}),
      encoder_adam, AddOptimiser("critic", critic_.parameters(), by_critic)};
  actor_adam_ = AddOptimiser("actor", actor, {.rate = config_.learning_rate});
  temperature_adam_ = AddOptimiser("temperature", temperature_,
                                   {.rate = config_.temperature_learning_rate, .beta1 = 0.5});
  if (!auxiliary_loss_) return;

  const AdamOptions by_auxiliary{.rate = config_.auxiliary_learning_rate,
                                 .beta1 = config_.auxiliary_beta1};
  Optimiser* own_adam = AddOptimiser("auxiliary_head", auxiliary_weights_, by_auxiliary);
  joint_step_ = critic_step_;
  joint_step_.push_back(own_adam);
  if (!config_.auxiliary_own_step) return;
  auxiliary_step_ = {own_adam, config_.auxiliary_own_moments
                                   ? AddOptimiser("auxiliary", encoder, by_auxiliary)
                                   : encoder_adam};
  if (auxiliary_loss_->Embeds() && critic_.embeds()) {
    auxiliary_step_.push_back(AddOptimiser(
        "auxiliary_projection", critic_.parameters().Only(Critic::kProjection), by_auxiliary));
  }
}

Optimiser* Agent::AddOptimiser(std::string name, const Parameters& parameters,
                               const AdamOptions& options) {
  return &optimisers_.emplace_back(std::move(name), parameters, options);
}

void Agent::Update(const DeviceReplay& replay) {
  std::unique_ptr<Repeater>& repeater = repeaters_[{ActorIsDue(), AuxiliaryIsDue()}];
  if (!repeater) repeater = Repeater::Make(temperature_.compute());
  repeater->Run([&] { Learn(replay); });
  ++updates_;
}

void Agent::UpdateDirectly(const DeviceReplay& replay) {
  Learn(replay);
  ++updates_;
}

void Agent::Learn(const DeviceReplay& replay) {
  const Batch batch = replay.Sample(draw_);
  const auto noise =
      draw_.Normal(Stream::kActionNoise, config_.batch_size, int64_t{2} * action_size_).chunk(2, 1);
  policy_.head().Schedule(draw_.update);
  Lesson lesson{
      .replay = replay, .batch = batch, .critic_draw = draw_, .draw = draw_.Fork(kAuxiliaryLoss)};

  last_target_ = TdTarget(lesson, noise[0]);
  UpdateCritic(lesson, last_target_);
  if (ActorIsDue()) {
    UpdateActor(lesson, noise[1]);
    TrackTargets();
    TrackAverages();
  }
  if (AuxiliaryIsDue()) {
    if (config_.auxiliary_own_step) Minimise(kAuxiliary, AuxiliaryTerm(lesson), auxiliary_step_);
    auxiliary_loss_->AfterStep();
  }
  draw_.update.add_(1);
}

// y = r + discount (Q_target(s', a') - alpha log pi(a' | s')), with a' from the online actor.
Tensor Agent::TdTarget(Lesson& lesson, const Tensor& noise) const {
  const at::NoGradGuard no_grad;
  const Batch& batch = lesson.batch;
  const Streams streams = config_.augment_next ? Streams::kAugmented : Streams::kClean;
  const Tensor views = viewer_(batch.next, streams, draw_.Fork(kNextState)).input;
  lesson.next_features = policy_.encoder()(views);
  const ActionSample next =
      policy_.head()(lesson.next_features, batch.next.state, noise, /*learning=*/true);
  const Tensor features = target_encoder_ ? (*target_encoder_)(views) : lesson.next_features;
  Tensor value = Value(target_critic_(features, batch.next.state, next.action));
  if (config_.entropy_in_target) value = value - log_alpha_.exp() * next.LogProbability();
  return at::addcmul(batch.reward, batch.discount, value);
}

// SVEA's loss: each stream is held to the one target. Mean over streams, sum over both Qs. The
// masker and the encoder learn from it too.
void Agent::UpdateCritic(Lesson& lesson, const Tensor& target) {
  const Batch& batch = lesson.batch;
  const auto [views, mask] = viewer_(batch.now, CriticStreams(config_), draw_);
  const auto per_stream = [streams = views.size(0) / target.size(0)](const Tensor& tensor) {
    return at::cat(std::vector(streams, tensor));
  };
  lesson.views = views;
  lesson.features = policy_.encoder()(views);
  lesson.values = critic_(lesson.features, per_stream(batch.now.state), per_stream(batch.action));
  Tensor loss = 2 * at::mse_loss(lesson.values, per_stream(target).expand_as(lesson.values));
  if (const Tensor term = auxiliary_loss_ ? auxiliary_loss_->CriticTerm(lesson) : Tensor();
      term.defined())
    loss = loss + term;
  if (config_.mask_prior > 0) loss = loss + config_.mask_prior * MaskPrior(mask, lesson, config_);
  Record(kCritic, loss);
  if (AuxiliaryIsDue() && !config_.auxiliary_own_step) {
    Minimise(kCritic, loss + AuxiliaryTerm(lesson), joint_step_);
  } else {
    Minimise(kCritic, loss, critic_step_);
  }
  for (Tensor* kept : {&lesson.views, &lesson.features, &lesson.values}) *kept = kept->detach();
  last_mask_ = mask.detach();
}

// The features carry no gradient, so that the actor's loss cannot reshape the encoder or the
// masker.
void Agent::UpdateActor(const Lesson& lesson, const Tensor& noise) {
  const Observation& now = lesson.batch.now;
  Tensor features = lesson.Rows(lesson.features, 0);
  if (config_.actor_encodes_again) {
    const at::NoGradGuard no_grad;
    const bool augmented = CriticStreams(config_) == Streams::kAugmented;
    features = policy_.encoder()(
        viewer_(now, augmented ? Streams::kAugmented : Streams::kClean, draw_).input);
  }
  if (config_.augment_actor && CriticStreams(config_) == Streams::kBoth) {
    const int half = config_.batch_size / 2;
    features =
        at::cat({lesson.Rows(lesson.features, 1).slice(0, 0, half), features.slice(0, half)});
  }
  const ActionSample sample = policy_.head()(features, now.state, noise, /*learning=*/true);
  const Tensor value = Value(critic_(features, now.state, sample.action));
  if (!policy_.head().has_entropy()) {
    Minimise(kActor, Record(kActor, -value.mean()), {actor_adam_});
    return;
  }
  const Tensor log_probability = sample.LogProbability();
  const Tensor alpha = log_alpha_.exp();
  Minimise(kActor, Record(kActor, (alpha.detach() * log_probability - value).mean()),
           {actor_adam_});

  // Alpha rises while the entropy is below its target.
  const Tensor surplus =
      at::rsub(log_probability.detach().mean(), -config_.target_entropy * action_size_);
  Minimise(kTemperature, Record(kTemperature, alpha * surplus), {temperature_adam_});
}

void Agent::TrackTargets() {
  const Parameters& leader = critic_.parameters();
  const Parameters& follower = target_critic_.parameters();
  if (!target_encoder_) {
    Track(follower.flat(), leader.flat(), config_.target_rate);
    return;
  }
  const char* const projection = Critic::kProjection;
  Track(target_encoder_weights_.flat(), policy_.encoder().parameters().flat(),
        config_.target_encoder_rate);
  Track(follower.Only(projection).flat(), leader.Only(projection).flat(),
        config_.target_encoder_rate);
  Track(follower.FlatAfter(projection), leader.FlatAfter(projection), config_.target_rate);
}

void Agent::TrackAverages() {
  if (config_.average_updates == 0) return;
  const double rate =
      std::min(1.0, static_cast<double>(config_.actor_every) / config_.average_updates);
  for (size_t i = 0; i < averages_.size(); ++i)
    Track(averages_[i], policy_.groups()[i].flat(), rate, actor_adam_->steps());
}

Tensor Agent::Value(const Tensor& both) const {
  return config_.critic_reduction == "min" ? std::get<0>(both.min(1, true)) : both.mean(1, true);
}

Tensor Agent::AuxiliaryTerm(const Lesson& lesson) {
  return config_.auxiliary_weight * Record(kAuxiliary, (*auxiliary_loss_)(lesson));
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
      {"alpha", policy_.head().has_entropy() ? mean(log_alpha_.detach().exp()) : NAN},
      {"target_q", mean(last_target_)},
      {"mask_mean", mean(mask)},
      {"mask_saturation", mean(mask.defined() ? (mask <= 0) | (mask >= 1) : mask)}};
  for (int i = 0; i < kLosses; ++i)
    statistics[absl::StrCat(kLossNames[i], "_loss")] = mean(losses_[i]);
  return statistics;
}

NamedTensors Agent::EvaluationWeights(const std::string& prefix) const {
  NamedTensors weights = policy_.head().Untrained(prefix);
  for (size_t i = 0; i < averages_.size(); ++i)
    weights.merge(policy_.groups()[i].Name(averages_[i], prefix));
  return weights;
}

NamedTensors Agent::State() const {
  NamedTensors state = policy_.Weights();
  state["updates"] = draw_.update;
  state.merge(EvaluationWeights(kEvaluationPrefix));
  for (const Parameters* group : {&critic_.parameters(), &target_critic_.parameters(),
                                  &target_encoder_weights_, &temperature_, &auxiliary_weights_}) {
    state.merge(group->Name(group->flat()));
  }
  if (auxiliary_loss_) state.merge(auxiliary_loss_->State());
  for (const Optimiser& optimiser : optimisers_) state.merge(optimiser.State());
  return state;
}

absl::Status Agent::Restore(const NamedTensors& state) {
  RETURN_IF_ERROR(CopyTensors(state, State()));
  updates_ = draw_.update.item<int64_t>();
  return absl::OkStatus();
}

NamedTensors Agent::Gradients() const {
  NamedTensors gradients;
  for (const Optimiser& optimiser : optimisers_) gradients.merge(optimiser.Gradients());
  return gradients;
}

}  // namespace deguv
