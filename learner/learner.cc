#include "learner/learner.h"

#include <set>

#include "common/console.h"
#include "common/status.h"
#include "learner/overlays.h"
#include "learner/self_check.h"
#include "learner/sizing.h"

namespace deguv {
namespace {

constexpr absl::Duration kLongestWait = absl::Milliseconds(100);
constexpr absl::Duration kWaitWorthMentioning = absl::Seconds(20);

}  // namespace

absl::StatusOr<std::unique_ptr<Learner>> Learner::Prepare(const Config& config,
                                                          const TaskFacts& task,
                                                          const Path& run_dir,
                                                          const std::optional<Checkpoint>& resumed,
                                                          const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const Compute compute, ChooseCompute(config));
  const ReplaySize size = SizeReplay(config, task.horizon, resumed ? resumed->progress.frames : 0);
  RETURN_IF_ERROR(CheckMemory(config, task.layout, size, compute));
  if (compute.device.is_cuda()) RETURN_IF_ERROR(CheckDevice(compute));
  ASSIGN_OR_RETURN(const Tensor overlays, MakeOverlays(config, stop));
  std::unique_ptr<Learner> learner(new Learner(config, task, run_dir, compute, overlays, size));
  learner->start_ = resumed ? resumed->progress : Progress{.run = UniqueId()};
  ++learner->start_.epoch;
  if (resumed)
    RETURN_IF_ERROR(
        Within(CheckpointPath(run_dir).string(), learner->agent_.Restore(resumed->tensors)));
  return learner;
}

Learner::Learner(const Config& config, TaskFacts task, Path run_dir, const Compute& compute,
                 const Tensor& overlays, const ReplaySize& size)
    : config_(config),
      task_(std::move(task)),
      run_dir_(std::move(run_dir)),
      compute_(compute),
      agent_(config, task_.layout, compute, overlays),
      replay_(config, task_.layout, size, compute.device) {}

absl::StatusOr<std::string> Learner::Start(const std::string& listen,
                                           const std::vector<std::string>& shards, bool insecure,
                                           const std::stop_token& stop) {
  RETURN_IF_ERROR(ParseAddress(listen, insecure).status());
  if (std::set(shards.begin(), shards.end()).size() < shards.size())
    return Invalid("a replay shard is named twice");
  proto::JoinReply welcome;
  welcome.set_run(start_.run);
  welcome.set_config(ToYaml(config_));
  std::vector<Peer> peers;
  for (const std::string& address : shards) {
    ASSIGN_OR_RETURN(Peer peer, Peer::Connect("replay shard", address, insecure));
    peers.push_back(std::move(peer));
    welcome.add_shards(address);
  }
  // The run's id and this epoch are on disk before any other process hears of them.
  RETURN_IF_ERROR(Save());
  RETURN_IF_ERROR(WriteFileAtomically(run_dir_ / "config.yaml", ToYaml(config_)));
  ASSIGN_OR_RETURN(
      reader_, ReplayReader::Start(peers, start_.run, task_.layout, config_.replay_capacity, stop));

  // The shards are the record. What they have lost still counts, since it earned updates.
  const Totals& known = reader_->initial();
  if (const int64_t missing = start_.transitions - start_.lost_transitions - known.transitions;
      missing > 0) {
    Log("the replay lacks ", missing,
        " transitions that it had acknowledged; going on without them");
  }
  start_.lost_frames = std::max<int64_t>(0, start_.frames - known.frames);
  start_.lost_transitions = std::max<int64_t>(0, start_.transitions - known.transitions);
  start_.frames = known.frames + start_.lost_frames;
  start_.transitions = known.transitions + start_.lost_transitions;
  pacer_ = std::make_unique<Pacer>(config_, task_.horizon, start_.epoch,
                                   Counts{start_.frames, start_.transitions, agent_.updates()});
  monitor_ = std::make_unique<Monitor>(config_, run_dir_, start_);

  Publish(acting_, agent_.ActingWeights());
  RETURN_IF_ERROR(acting_.sender.Finish());
  service_ = std::make_shared<LearnerService>(LearnerService::Parts{
      .welcome = std::move(welcome),
      .modes = task_.modes,
      .pacer = *pacer_,
      .acting = acting_.broadcast,
      .evaluation = evaluation_.broadcast,
      .on_report = [this](const auto& scores) { monitor_->RecordEvaluation(scores); }});
  if (BudgetSpent()) service_->Finish();
  ASSIGN_OR_RETURN(server_, Server::Start(listen, insecure, service_));
  return server_->address();
}

absl::StatusOr<bool> Learner::Train(const std::stop_token& stop) {
  if (BudgetSpent()) return true;
  began_ = absl::Now();
  const absl::Status status = Loop(stop);
  const bool finished = BudgetSpent();
  if (finished) service_->Finish();
  const absl::Status reported = monitor_->Report(progress(), agent_, /*end=*/true);
  if (const absl::Status health = agent_.CheckHealth(); !health.ok()) {
    return absl::AbortedError(absl::StrCat(
        health.message(), "; a lower learning_rate may help. The last good checkpoint is ",
        CheckpointPath(run_dir_).string()));
  }
  RETURN_IF_ERROR(Save());  // Even if a shard is what failed.
  RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(reported);
  return finished;
}

absl::Status Learner::Loop(const std::stop_token& stop) {
  Every checkpoint(absl::Minutes(config_.checkpoint_minutes));
  Every health(absl::Seconds(1));
  absl::Time last_advance = absl::Now();
  const auto evaluations = [&] {
    return config_.eval_every > 0 ? progress().frames / config_.eval_every : 0;
  };
  int64_t offered = evaluations();
  while (!stop.stop_requested() && !BudgetSpent()) {
    const bool ready = pacer_->UpdateEarned() && replay_.transitions() > 0 && reader_->CaughtUp();
    const int64_t held = replay_.transitions();
    if (ready) Update();
    RETURN_IF_ERROR(TakeArrivals(/*wait=*/!ready, stop));

    if (ready || replay_.transitions() != held) last_advance = absl::Now();
    if (absl::Now() - last_advance > kWaitWorthMentioning) {
      Log("waiting for transitions; are actors running? They join with --learner ",
          server_->address());
      last_advance = absl::Now();
    }
    if (evaluations() > offered) {
      offered = evaluations();
      Publish(evaluation_, agent_.EvaluationWeights());
    }
    if (health.Due()) RETURN_IF_ERROR(agent_.CheckHealth());
    if (checkpoint.Due()) RETURN_IF_ERROR(BeginSave());
    RETURN_IF_ERROR(monitor_->Report(progress(), agent_));
  }
  return absl::OkStatus();
}

absl::Status Learner::TakeArrivals(bool wait, const std::stop_token& stop) {
  const absl::Time before = absl::Now();
  ASSIGN_OR_RETURN(const auto arrivals,
                   reader_->Take(wait ? kLongestWait : absl::ZeroDuration(), stop));
  if (wait) Monitor::RecordWait(absl::Now() - before);
  for (const Arrival& arrival : arrivals) {
    if (arrival.episode) {
      if (!replay_.Add(*arrival.episode)) Log("skipped an episode that is longer than the replay");
      if (arrival.is_new)
        monitor_->RecordEpisode(*arrival.episode, agent_.updates() - arrival.policy_version);
    }
    pacer_->Settle(arrival.lease, arrival.lifetime.frames + start_.lost_frames,
                   arrival.lifetime.transitions + start_.lost_transitions);
  }
  return absl::OkStatus();
}

void Learner::Update() {
  agent_.Update(replay_);
  pacer_->CountUpdate();
  if (agent_.updates() % config_.publish_every == 0) Publish(acting_, agent_.ActingWeights());
}

void Learner::Publish(Channel& to, const NamedTensors& weights) {
  to.sender.Submit([&to, now = progress(), download = Download(weights)] {
    to.broadcast.Publish(
        {now.epoch, now.updates, now.frames, Serialise({.tensors = download.Await()})});
    return absl::OkStatus();
  });
}

absl::Status Learner::BeginSave() {
  RETURN_IF_ERROR(agent_.CheckHealth());
  saver_.Submit([this, now = progress(), download = Download(agent_.State())] {
    absl::Status saved = SaveCheckpoint(run_dir_, {config_, now, download.Await()});
    if (!saved.ok()) Log("no checkpoint was saved: ", saved.message());
    return saved;
  });
  return absl::OkStatus();
}

absl::Status Learner::Save() {
  RETURN_IF_ERROR(BeginSave());
  return saver_.Finish();
}

Progress Learner::progress() const {
  Progress now = start_;
  if (!began_) return now;
  const Counts counts = pacer_->counts();
  now.frames = counts.frames;
  now.transitions = counts.transitions;
  now.updates = counts.updates;
  now.seconds += absl::ToDoubleSeconds(absl::Now() - *began_);
  return now;
}

bool Learner::BudgetSpent() const {
  return pacer_->BudgetSpent() ||
         (config_.minutes > 0 && progress().seconds >= 60 * config_.minutes);
}

}  // namespace deguv
