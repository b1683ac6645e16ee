// The learner role: takes experience from the shards, updates, and serves credit and weights.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "common/background.h"
#include "learner/lookout.h"
#include "learner/monitor.h"
#include "learner/schedule.h"
#include "learner/service.h"
#include "learner/sizing.h"
#include "learner/snapshots.h"

namespace deguv {

// What the learner needs to know of a task.
struct TaskFacts {
  Layout layout;
  int horizon;
  std::vector<std::string> modes;  // Those that snapshots are scored in.
  std::string_view files;          // Handed on to the workers.
  // Scores a snapshot as an evaluator would, for those that are left when training ends.
  std::function<absl::StatusOr<proto::Evaluation>(const NamedTensors&, const std::stop_token&)>
      score;
};

struct Wiring {
  std::string listen;
  std::vector<Peer> shards;
  std::vector<std::string> advertised;  // The shards' addresses for other machines, if different.
  Network network;
};

// Its methods are called in order, from one thread.
class Learner {
 public:
  // Checks that the run fits, and restores the checkpoint if there is one. Writes nothing.
  static absl::StatusOr<std::unique_ptr<Learner>> Prepare(const Config& config,
                                                          const TaskFacts& task,
                                                          const Path& run_dir,
                                                          const std::optional<Checkpoint>& resumed,
                                                          const std::stop_token& stop);

  // Starts to look for the shards, and to serve. Returns the address that it serves on.
  absl::StatusOr<std::string> Start(const Wiring& wiring, const std::stop_token& stop);

  // Trains until a budget is spent and every snapshot is scored, which returns true, or until a
  // stop. Either way it saves.
  absl::StatusOr<bool> Train(const std::stop_token& stop);

  // After a finished run: gives the shards and workers some seconds to hear that it is over.
  void Dismiss(const std::stop_token& stop);

  [[nodiscard]] const Compute& compute() const { return compute_; }

 private:
  Learner(const Config& config, TaskFacts task, Path run_dir, const Compute& compute,
          const Tensor& overlays, const ReplayPlan& plan, const Progress& start);

  [[nodiscard]] std::unique_ptr<Schedule> MakeSchedule();
  [[nodiscard]] ReaderOptions OptionsForReader(int64_t shards) const;
  absl::Status Loop(const std::stop_token& stop);
  [[nodiscard]] int64_t SnapshotsDue(const Progress& at) const;
  void TakeSnapshots();
  void Settle(const proto::Evaluation& evaluation);
  absl::StatusOr<bool> Finish(const std::stop_token& stop);
  absl::Status TakeArrivals(bool wait, const std::stop_token& stop);
  absl::Status Look(bool finished);
  // These two take a copy, and leave the rest to another thread.
  void Publish();
  absl::Status BeginSave();
  // Waits for room on a full disk.
  absl::Status Save(const std::stop_token& stop);
  [[nodiscard]] Progress progress() const;
  [[nodiscard]] bool BudgetSpent() const;

  const Config config_;
  const TaskFacts task_;
  const Path run_dir_;
  const Compute compute_;
  const ReplayPlan plan_;
  const Progress start_;
  Agent agent_;
  DeviceReplay replay_;
  Totals lost_;
  std::optional<absl::Time> began_;  // When the replay was loaded.
  absl::Duration patience_;
  Broadcast acting_;
  Background sender_, saver_;
  SnapshotQueue snapshots_;
  int64_t snapshots_taken_;
  Roster roster_;
  Monitor monitor_;
  const std::unique_ptr<Schedule> schedule_;

  // These exist from Start on. The server goes first, since it calls the others.
  std::unique_ptr<Lookout> lookout_;
  std::unique_ptr<ReplayReader> reader_;
  std::shared_ptr<LearnerService> service_;
  std::unique_ptr<Server> server_;
};

}  // namespace deguv
