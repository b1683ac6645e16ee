#include "learner/learner.h"

#include "common/console.h"
#include "common/status.h"
#include "learner/overlays.h"
#include "learner/self_check.h"
#include "learner/start_from.h"

namespace deguv {
namespace {

constexpr absl::Duration kLongestWait = absl::Milliseconds(100);
constexpr absl::Duration kPauseOnFullDisk = absl::Seconds(3);
// The shorter is for workers that were about to call for the first time.
constexpr absl::Duration kShortestFarewell = absl::Milliseconds(2500);
constexpr absl::Duration kLongestFarewell = absl::Seconds(15);

}  // namespace

absl::StatusOr<std::unique_ptr<Learner>> Learner::Prepare(const Config& config,
                                                          const TaskFacts& task,
                                                          const Path& run_dir,
                                                          const std::optional<Checkpoint>& resumed,
                                                          const std::stop_token& stop) {
  Progress start = resumed ? resumed->progress : Progress{.run = UniqueId()};
  ++start.epoch;
  ASSIGN_OR_RETURN(const Compute compute, ChooseCompute(config));
  ASSIGN_OR_RETURN(const ReplayPlan plan,
                   PlanReplay(config, task.layout, task.horizon, start.frames, compute));
  if (compute.device.is_cuda()) RETURN_IF_ERROR(CheckDevice(config, compute));
  ASSIGN_OR_RETURN(const Tensor overlays, MakeOverlays(config, stop));
  std::unique_ptr<Learner> learner(
      new Learner(config, task, run_dir, compute, overlays, plan, start));
  if (resumed)
    RETURN_IF_ERROR(
        Within(CheckpointPath(run_dir).string(), learner->agent_.Restore(resumed->tensors)));
  if (!resumed && !config.start_from.empty())
    RETURN_IF_ERROR(StartFromEarlierRun(config, learner->agent_));
  if (!plan.whole) {
    Log("once the replay passes ", plan.size.transitions,
        " transitions, the learner keeps a rotating sample of that size");
  }
  return learner;
}

Learner::Learner(const Config& config, TaskFacts task, Path run_dir, const Compute& compute,
                 const Tensor& overlays, const ReplayPlan& plan, const Progress& start)
    : config_(config),
      task_(std::move(task)),
      run_dir_(std::move(run_dir)),
      compute_(compute),
      plan_(plan),
      start_(start),
      agent_(config, task_.layout, compute, overlays),
      replay_(config, task_.layout, plan.size, compute.device),
      lost_{.transitions = start.lost_transitions, .frames = start.lost_frames},
      snapshots_(run_dir_, config),
      snapshots_taken_(SnapshotsDue(start)),
      monitor_(config, run_dir_, start),
      schedule_(MakeSchedule()) {}

std::unique_ptr<Schedule> Learner::MakeSchedule() {
  const auto admit = [this](const Episode& episode) {
    if (!replay_.Add(episode)) Log("skipped an episode that is longer than the replay");
    lookout_->RecordLoaded(episode.transitions());
  };
  const auto publish = [this](bool wait) {
    Publish();
    if (wait) sender_.Finish().IgnoreError();
  };
  const auto save = [this] {
    if (BeginSave().ok()) saver_.Finish().IgnoreError();  // A failure is logged.
  };
  return (config_.lockstep ? MakeLockstepSchedule : MakePacedSchedule)(
      {config_, task_.layout, task_.horizon, start_.epoch,
       Counts{start_.frames, start_.transitions, start_.updates, start_.episodes}, admit, publish,
       save});
}

ReaderOptions Learner::OptionsForReader(int64_t shards) const {
  return {.run = start_.run,
          .run_name = (run_dir_ / "").parent_path().filename(),
          .layout = task_.layout,
          .horizon = task_.horizon,
          .shard_capacity = config_.lockstep ? LockstepCapacity(config_, task_.horizon)
                                             : (config_.replay_capacity + shards - 1) / shards,
          .resident = plan_.whole ? INT64_MAX : plan_.size.transitions,
          .decode = !config_.lockstep,
          .seed = DeriveSeed(config_.seed, Stream::kRotation, start_.epoch),
          .total = {.transitions = start_.transitions, .frames = start_.frames},
          .lost = lost_};
}

absl::StatusOr<std::string> Learner::Start(const Wiring& wiring, const std::stop_token& stop) {
  patience_ = wiring.network.patience;
  // The run's id and this epoch are on disk before any other process hears of them.
  RETURN_IF_ERROR(Save(stop));
  RETURN_IF_ERROR(WriteFileAtomically(run_dir_ / "config.yaml", ToYaml(config_)));
  snapshots_.Recover();
  lookout_ = std::make_unique<Lookout>(config_, patience_);
  reader_ =
      std::make_unique<ReplayReader>(wiring.shards, OptionsForReader(std::ssize(wiring.shards)));
  Publish();
  RETURN_IF_ERROR(sender_.Finish());

  proto::JoinReply welcome;
  welcome.set_run(start_.run);
  welcome.set_config(ToYaml(config_));
  for (const Peer& shard : wiring.shards) welcome.add_shards(shard.address());
  *welcome.mutable_advertised() = welcome.shards();
  if (!wiring.advertised.empty())
    welcome.mutable_advertised()->Assign(wiring.advertised.begin(), wiring.advertised.end());
  service_ = std::make_shared<LearnerService>(LearnerService::Parts{
      .welcome = std::move(welcome),
      .task_files = task_.files,
      .modes = task_.modes,
      .credit = schedule_->credit(),
      .roster = roster_,
      .acting = acting_,
      .next_snapshot =
          [this](uint64_t worker, absl::Duration wait) {
            return snapshots_.Take(worker, std::bind_front(&Roster::Has, &roster_), wait);
          },
      .on_report = std::bind_front(&Learner::Settle, this),
      .status = [this] { return lookout_->status(); }});
  RETURN_IF_ERROR(Look(BudgetSpent() && snapshots_.empty()));
  ASSIGN_OR_RETURN(server_, Server::Start(wiring.listen, wiring.network, service_,
                                          LearnerService::kLargestRequestBytes));
  return server_->address();
}

absl::StatusOr<bool> Learner::Train(const std::stop_token& stop) {
  if (BudgetSpent()) return Finish(stop);
  const absl::Status status = Loop(stop);
  const bool finished = BudgetSpent();
  if (began_) monitor_.Report(progress(), agent_, /*end=*/true);
  if (const absl::Status health = agent_.CheckHealth(); !health.ok()) {
    return absl::AbortedError(absl::StrCat(
        health.message(), "; a lower learning_rate may help. The last good checkpoint is ",
        CheckpointPath(run_dir_).string()));
  }
  RETURN_IF_ERROR(Save(stop));  // Even if a shard is what failed.
  RETURN_IF_ERROR(status);
  return finished ? Finish(stop) : false;
}

// The learner helps the evaluators, if there are any. It takes theirs last, and waits for none.
absl::StatusOr<bool> Learner::Finish(const std::stop_token& stop) {
  constexpr uint64_t kSelf = UINT64_MAX;
  const auto nobody = [](uint64_t) { return false; };
  const auto evaluators = std::bind_front(&Roster::Has, &roster_);
  service_->DismissActors();
  while (!snapshots_.empty()) {
    auto snapshot = snapshots_.Take(kSelf, evaluators, absl::ZeroDuration());
    if (!snapshot) snapshot = snapshots_.Take(kSelf, nobody, absl::ZeroDuration());
    if (!snapshot) continue;
    ASSIGN_OR_RETURN(const TensorFile file, ParseTensorFile(snapshot->bytes));
    absl::StatusOr<proto::Evaluation> evaluation = task_.score(file.tensors, stop);
    if (absl::IsCancelled(evaluation.status())) return false;
    RETURN_IF_ERROR(evaluation.status());
    evaluation->mutable_version()->set_frames(snapshot->frames);
    evaluation->mutable_version()->set_updates(snapshot->updates);
    Settle(*evaluation);
  }
  RETURN_IF_ERROR(Look(/*finished=*/true));
  return true;
}

void Learner::Settle(const proto::Evaluation& evaluation) {
  snapshots_.Settle(static_cast<int64_t>(evaluation.version().frames()),
                    [&] { monitor_.RecordEvaluation(evaluation); });
}

// A snapshot is due once its frames have been played, and the updates that they earn are made.
int64_t Learner::SnapshotsDue(const Progress& at) const {
  if (config_.eval_every == 0) return 0;
  const auto learned = [&](int64_t frames) {
    return at.updates + 1 >
           EarnedUpdates(config_, std::min(frames / config_.action_repeat, at.transitions));
  };
  int64_t due = at.frames / config_.eval_every;
  while (due > 0 && !config_.free_running && !learned(due * config_.eval_every)) --due;
  return due;
}

void Learner::TakeSnapshots() {
  for (Progress at = progress(); snapshots_taken_ < SnapshotsDue(progress());) {
    at.frames = ++snapshots_taken_ * config_.eval_every;
    snapshots_.Add({config_, at, Download(agent_.EvaluationWeights(kEvaluationPrefix)).Await()});
  }
}

void Learner::Dismiss(const std::stop_token& stop) {
  const absl::Time began = absl::Now();
  while (Sleep(kLongestWait, stop) && absl::Now() < began + kLongestFarewell) {
    const Roster::Headcount left = roster_.Count(absl::Now());
    if (reader_->Dismiss() && left.actors + left.evaluators == 0 &&
        absl::Now() > began + kShortestFarewell)
      return;
  }
}

absl::Status Learner::Loop(const std::stop_token& stop) {
  Every checkpoint(absl::Minutes(config_.checkpoint_minutes));
  Every second(absl::Seconds(1));
  while (!stop.stop_requested() && !BudgetSpent()) {
    const bool due = schedule_->UpdateDue();
    if (due) {
      agent_.Update(replay_);
      schedule_->CountUpdate();
      reader_->Rotate(config_.rotation);
    }
    RETURN_IF_ERROR(TakeArrivals(/*wait=*/!due, stop));

    TakeSnapshots();
    if (began_ && checkpoint.Due()) RETURN_IF_ERROR(BeginSave());
    if (!second.Due()) continue;
    RETURN_IF_ERROR(agent_.CheckHealth());
    if (began_) monitor_.Report(progress(), agent_);
    RETURN_IF_ERROR(Look(/*finished=*/false));
  }
  return absl::OkStatus();
}

absl::Status Learner::TakeArrivals(bool wait, const std::stop_token& stop) {
  const absl::Time before = absl::Now();
  ASSIGN_OR_RETURN(Delivery delivery,
                   reader_->Take(wait ? kLongestWait : absl::ZeroDuration(), stop));
  if (wait) lookout_->RecordWait(absl::Now() - before);
  if (delivery.caught_up && !began_) began_ = absl::Now();
  lost_ = delivery.lost;
  for (const Arrival& arrival : delivery.arrivals) {
    if (arrival.news) monitor_.RecordEpisode(*arrival.news, agent_.updates());
  }
  schedule_->Receive(std::move(delivery));
  return absl::OkStatus();
}

absl::Status Learner::Look(bool finished) {
  if (finished) service_->DismissAll();
  const auto phase = began_ ? proto::RunStatus::TRAINING : proto::RunStatus::LOADING;
  return lookout_->Look({.phase = finished ? proto::RunStatus::FINISHED : phase,
                         .progress = progress(),
                         .resident = replay_.transitions(),
                         .policy_lag = monitor_.policy_lag(),
                         .workers = roster_.Count(absl::Now()),
                         .shards = reader_->shards()});
}

void Learner::Publish() {
  sender_.Submit([this, now = progress(), download = Download(agent_.ActingWeights())] {
    acting_.Publish({now.epoch, now.updates, now.frames, Serialise({.tensors = download.Await()})});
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

absl::Status Learner::Save(const std::stop_token& stop) {
  const absl::Time give_up = absl::Now() + patience_;
  while (true) {
    RETURN_IF_ERROR(BeginSave());
    absl::Status saved = saver_.Finish();
    if (!absl::IsResourceExhausted(saved) || absl::Now() > give_up ||
        !Sleep(kPauseOnFullDisk, stop))
      return saved;
  }
}

Progress Learner::progress() const {
  const Counts counts = schedule_->counts();
  return {.run = start_.run,
          .epoch = start_.epoch,
          .frames = counts.frames,
          .transitions = counts.transitions,
          .updates = counts.updates,
          .lost_frames = lost_.frames,
          .lost_transitions = lost_.transitions,
          .seconds = start_.seconds + (began_ ? absl::ToDoubleSeconds(absl::Now() - *began_) : 0),
          .episodes = counts.episodes};
}

bool Learner::BudgetSpent() const {
  return schedule_->BudgetSpent() ||
         (config_.minutes > 0 && progress().seconds >= 60 * config_.minutes);
}

}  // namespace deguv
