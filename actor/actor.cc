#include <algorithm>

#include "actor/exploration.h"
#include "actor/game.h"
#include "actor/learner_client.h"
#include "actor/roles.h"
#include "common/console.h"
#include "common/metrics.h"
#include "common/status.h"
#include "common/stop.h"
#include "replay/chunk.h"
#include "replay/writer.h"

namespace deguv {
namespace {

constexpr absl::Duration kLongestPause = absl::Seconds(5);
constexpr absl::Duration kLastFlush = absl::Seconds(2);
constexpr absl::Duration kWaitWorthMentioning = absl::Minutes(1);
constexpr int kMostDivergencesInARow = 100;

// An environment, and the lease that it is playing, if any.
struct Seat {
  Game game;
  std::optional<proto::Lease> lease;
  Exploration exploration{0, 0, 0};
  uint64_t policy_version = 0;
};

absl::StatusOr<Game> MakeGame(const LearnerClient& learner, uint64_t index) {
  const Config& config = learner.config();
  const uint64_t seed = DeriveSeed(config.seed, Stream::kTrainingEnvironment, index);
  ASSIGN_OR_RETURN(auto environment,
                   learner.task().make(config, {.mode = config.train_mode,
                                                .appearances = Appearances::kValidation,
                                                .seed = seed,
                                                .training = true}));
  return Game(std::move(environment), config, learner.task().LayoutFor(config));
}

// Adds the time since `began` to a cause of waiting.
void Charge(const char* cause, absl::Time began) {
  Counter("actor_wait_seconds_total", "Time not playing; that for credit means actors to spare",
          {{"cause", cause}})
      .Increment(absl::ToDoubleSeconds(absl::Now() - began));
}

class Actor {
 public:
  Actor(const LearnerClient& learner, ReplayWriter& writer, std::vector<Seat> seats)
      : learner_(learner),
        config_(learner.config()),
        layout_(learner.task().LayoutFor(config_)),
        policy_(config_, layout_, ActingCompute(config_)),
        writer_(writer),
        seats_(std::move(seats)) {}

  absl::Status Run(const std::stop_token& stop) {
    absl::Status status;
    while (status.ok())
      status = stop.stop_requested() ? absl::CancelledError("stopped") : Step(stop);
    learner_.Leave(Report());
    return status;
  }

 private:
  absl::Status Step(const std::stop_token& stop) {
    if (!Playing() || absl::Now() >= sync_due_) RETURN_IF_ERROR(Sync(stop));
    Decide();
    for (Seat& seat : seats_) {
      if (seat.lease && seat.game.over()) RETURN_IF_ERROR(Finish(seat));
    }
    return absl::OkStatus();
  }

  [[nodiscard]] bool Playing() const {
    return std::ranges::any_of(seats_, [](const Seat& seat) { return seat.lease.has_value(); });
  }

  proto::SyncRequest Report() {
    proto::SyncRequest request = std::exchange(next_sync_, {});
    for (const Seat& seat : seats_) {
      if (seat.lease) request.add_playing(seat.lease->id());
    }
    return request;
  }

  // Renews and takes credit, and fetches newer weights if there is any use for them.
  absl::Status Sync(const std::stop_token& stop) {
    RETURN_IF_ERROR(writer_.status());
    const absl::Time began = absl::Now();
    const bool congested = writer_.congested();
    proto::SyncRequest request = Report();
    if (!congested) request.set_wanted(seats_.size() - request.playing_size());
    ASSIGN_OR_RETURN(const proto::SyncReply reply, learner_.Sync(request));
    sync_due_ =
        absl::Now() + std::min(kLongestPause, absl::Milliseconds(reply.pause_milliseconds()));
    const bool idle = !Playing() && reply.leases().empty();
    if (idle) Sleep(sync_due_ - absl::Now(), stop);
    Charge(congested ? "shards" : Playing() ? "learner" : "credit", began);
    if (idle) {
      if (!congested && idle_reminder_.Due())
        Log("waiting for credit: the learner needs no more yet");
      return absl::OkStatus();
    }
    idle_reminder_ = Every(kWaitWorthMentioning);

    RETURN_IF_ERROR(Refresh(reply.newest()));
    auto lease = reply.leases().begin();
    for (Seat& seat : seats_) {
      if (!seat.lease && lease != reply.leases().end()) RETURN_IF_ERROR(Begin(seat, *lease++));
    }
    return absl::OkStatus();
  }

  absl::Status Refresh(const proto::WeightsVersion& newest) {
    const bool new_epoch = newest.epoch() != version_.epoch();
    if (!new_epoch && newest.updates() == version_.updates()) return absl::OkStatus();
    const absl::Time began = absl::Now();
    if (new_epoch) {
      ASSIGN_OR_RETURN(const bool outdated, learner_.Outdated());
      if (outdated) return absl::AbortedError("the learner has other shards or settings now");
    }
    // While the learner is busy with others, slightly older weights will do.
    ASSIGN_OR_RETURN(const auto loaded, learner_.LoadWeights(proto::WeightsRequest::ACTING, policy_,
                                                             new_epoch || config_.lockstep));
    Charge("weights", began);
    if (!loaded) return absl::OkStatus();
    version_ = *loaded;
    version_gauge_.Set(version_.updates());
    for (Seat& seat : seats_) seat.game.ForgetMasks();
    return absl::OkStatus();
  }

  absl::Status Begin(Seat& seat, const proto::Lease& lease) const {
    if (config_.lockstep) {  // Which seat plays the episode must not matter.
      ASSIGN_OR_RETURN(seat.game, MakeGame(learner_, lease.id()));
    }
    const uint64_t seed = DeriveSeed(config_.seed, Stream::kTrainingEpisode, lease.id());
    const int64_t frames = std::min<int64_t>(learner_.task().horizon,
                                             int64_t{lease.transitions()} * config_.action_repeat);
    const int scene = config_.train_mode == "train" ? 0 : Random(seed).Below(INT_MAX);
    RETURN_IF_ERROR(seat.game.Begin(seed, scene, static_cast<int>(frames)));
    seat.lease = lease;
    seat.exploration = Exploration(seed, layout_.action_size, config_.noise_correlation);
    seat.policy_version = version_.updates();
    return absl::OkStatus();
  }

  // One decision in every seat that is playing, from one batch.
  void Decide() {
    std::vector<Game*> games;
    std::vector<float> noise;
    for (Seat& seat : seats_) {
      if (!seat.lease) continue;
      if (seat.lease->random_actions()) {
        seat.game.Advance(seat.exploration.UniformAction());
      } else {
        games.push_back(&seat.game);
        std::ranges::copy(seat.exploration.NextNoise(), std::back_inserter(noise));
      }
    }
    if (games.empty()) return;
    Game::Play(policy_, games,
               at::from_blob(noise.data(), {std::ssize(games), layout_.action_size}));
  }

  absl::Status Finish(Seat& seat) {
    const uint64_t lease = std::exchange(seat.lease, std::nullopt).value_or(proto::Lease()).id();
    if (seat.game.diverged()) {
      diverged_.Increment();
      next_sync_.add_diverged(lease);
      Log("dropped an episode whose simulation diverged or failed");
      if (++divergences_in_a_row_ < kMostDivergencesInARow) return absl::OkStatus();
      return absl::InternalError(
          absl::StrCat(kMostDivergencesInARow, " episodes in a row diverged"));
    }
    divergences_in_a_row_ = 0;
    frames_.Increment(seat.game.episode().frames);
    proto::Chunk chunk = EncodeChunk(seat.game.episode(), layout_);
    chunk.set_lease(lease);
    chunk.set_policy_version(seat.policy_version);
    writer_.Write(std::move(chunk));
    return absl::OkStatus();
  }

  const LearnerClient& learner_;
  const Config& config_;
  const Layout layout_;
  Policy policy_;
  proto::WeightsVersion version_;  // No learner has epoch 0.
  ReplayWriter& writer_;
  std::vector<Seat> seats_;
  proto::SyncRequest next_sync_;
  absl::Time sync_due_;
  Every idle_reminder_{kWaitWorthMentioning};
  int divergences_in_a_row_ = 0;

  prometheus::Counter& frames_ = Counter(
      "actor_frames_total", "Control steps played; flat while the learner grants no credit");
  prometheus::Counter& diverged_ = Counter(
      "actor_diverged_episodes_total", "Episodes dropped; many mean that the scene is unstable");
  prometheus::Gauge& version_gauge_ =
      Gauge("actor_policy_updates", "Updates behind the weights that act");
};

}  // namespace

absl::Status RunActor(const WorkerOptions& options, const std::stop_token& stop) {
  UseThreads(1);
  ASSIGN_OR_RETURN(const LearnerClient learner,
                   LearnerClient::Join(options, /*evaluator=*/false, stop));
  ASSIGN_OR_RETURN(const auto shards, ConnectShards(learner.shards(), options.network));
  const int environments = learner.config().environments;
  std::vector<Seat> seats;
  for (int i = 0; i < environments; ++i) {
    ASSIGN_OR_RETURN(Game game, MakeGame(learner, options.index * environments + i));
    seats.push_back({.game = std::move(game)});
  }
  const c10::InferenceMode inference;
  ReplayWriter writer(learner.run(), options.id, shards);
  absl::Status status = Actor(learner, writer, std::move(seats)).Run(stop);
  if (stop.stop_requested()) writer.Flush(kLastFlush).IgnoreError();
  return status;
}

}  // namespace deguv
