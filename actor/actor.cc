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

constexpr absl::Duration kSyncPeriod = absl::Milliseconds(50);
constexpr int kMostDivergencesInARow = 100;

// An environment, and the lease that it is playing, if any.
struct Seat {
  Game game;
  std::optional<proto::Lease> lease;
  Exploration exploration{0, 0, 0};
  uint64_t policy_version = 0;
};

class Actor {
 public:
  Actor(const LearnerClient& learner, const std::vector<Peer>& shards, std::vector<Seat> seats)
      : learner_(learner),
        config_(learner.config()),
        layout_(learner.task().LayoutFor(config_)),
        policy_(config_, layout_, ActingCompute(config_)),
        writer_(learner.run(), shards),
        seats_(std::move(seats)) {}

  absl::Status Run(const std::stop_token& stop) {
    Every sync(kSyncPeriod);
    while (!stop.stop_requested()) {
      const bool idle =
          std::ranges::none_of(seats_, [](const Seat& seat) { return seat.lease.has_value(); });
      if (idle || sync.Due()) RETURN_IF_ERROR(Sync());
      Decide();
      for (Seat& seat : seats_) {
        if (seat.lease && seat.game.over()) RETURN_IF_ERROR(Finish(seat, stop));
      }
    }
    return absl::CancelledError("stopped");
  }

 private:
  // Renews and takes credit, and fetches newer weights if there is any use for them.
  absl::Status Sync() {
    RETURN_IF_ERROR(writer_.status());
    proto::SyncRequest request = std::exchange(next_sync_, {});
    for (const Seat& seat : seats_) {
      if (seat.lease) request.add_playing(seat.lease->id());
    }
    request.set_wanted(seats_.size() - request.playing_size());
    ASSIGN_OR_RETURN(const proto::SyncReply reply, learner_.Sync(request));
    if (request.playing().empty() && reply.leases().empty()) return absl::OkStatus();

    if (reply.newest().epoch() != version_.epoch() ||
        reply.newest().updates() != version_.updates()) {
      ASSIGN_OR_RETURN(const auto loaded,
                       learner_.LoadWeights(proto::WeightsRequest::ACTING, policy_));
      version_ = loaded.value_or(version_);
      version_gauge_.Set(version_.updates());
      for (Seat& seat : seats_) seat.game.ForgetMasks();
    }
    auto lease = reply.leases().begin();
    for (Seat& seat : seats_) {
      if (!seat.lease && lease != reply.leases().end()) Begin(seat, *lease++);
    }
    return absl::OkStatus();
  }

  void Begin(Seat& seat, const proto::Lease& lease) const {
    const uint64_t seed = DeriveSeed(config_.seed, Stream::kTrainingEpisode, lease.id());
    const int64_t frames = std::min<int64_t>(learner_.task().horizon,
                                             int64_t{lease.transitions()} * config_.action_repeat);
    seat.game.Begin(seed, /*scene=*/0, static_cast<int>(frames));
    seat.lease = lease;
    seat.exploration = Exploration(seed, layout_.action_size, config_.noise_correlation);
    seat.policy_version = version_.updates();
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

  absl::Status Finish(Seat& seat, const std::stop_token& stop) {
    const uint64_t lease = std::exchange(seat.lease, std::nullopt).value_or(proto::Lease()).id();
    if (seat.game.diverged()) {
      diverged_.Increment();
      next_sync_.add_abandoned(lease);
      Log("dropped an episode whose simulation diverged");
      if (++divergences_in_a_row_ < kMostDivergencesInARow) return absl::OkStatus();
      return absl::InternalError(
          absl::StrCat(kMostDivergencesInARow, " episodes in a row diverged"));
    }
    divergences_in_a_row_ = 0;
    frames_.Increment(seat.game.episode().frames);
    proto::Chunk chunk = EncodeChunk(seat.game.episode(), layout_);
    chunk.set_lease(lease);
    chunk.set_policy_version(seat.policy_version);
    return writer_.Write(std::move(chunk), stop);
  }

  const LearnerClient& learner_;
  const Config& config_;
  const Layout layout_;
  Policy policy_;
  proto::WeightsVersion version_;  // No learner has epoch 0.
  ReplayWriter writer_;
  std::vector<Seat> seats_;
  proto::SyncRequest next_sync_;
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
                   LearnerClient::Join(options.learner, options.insecure, stop));
  std::vector<Peer> shards;
  for (const std::string& address : learner.shards()) {
    ASSIGN_OR_RETURN(Peer shard, Peer::Connect("replay shard", address, options.insecure));
    shards.push_back(std::move(shard));
  }
  const Config& config = learner.config();
  std::vector<Seat> seats;
  for (int i = 0; i < config.environments; ++i) {
    const uint64_t seed = DeriveSeed(config.seed, Stream::kTrainingEnvironment,
                                     options.index * config.environments + i);
    ASSIGN_OR_RETURN(auto environment, learner.task().make(config, {.seed = seed}));
    seats.push_back(
        {.game = Game(std::move(environment), config, learner.task().LayoutFor(config))});
  }
  const c10::InferenceMode inference;
  return Actor(learner, shards, std::move(seats)).Run(stop);
}

}  // namespace deguv
