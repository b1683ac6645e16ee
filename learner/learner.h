// The learner role: takes experience from the shards, updates, and serves credit and weights.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "common/background.h"
#include "learner/monitor.h"
#include "learner/service.h"
#include "replay/reader.h"

namespace deguv {

// What the learner needs to know of a task.
struct TaskFacts {
  Layout layout;
  int horizon;
  std::vector<std::string> modes;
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

  // Binds the shards and starts to serve. Returns the address that it serves on.
  absl::StatusOr<std::string> Start(const std::string& listen,
                                    const std::vector<std::string>& shards, bool insecure,
                                    const std::stop_token& stop);

  // Trains until a budget is spent, which returns true, or until a stop. Either way it saves.
  absl::StatusOr<bool> Train(const std::stop_token& stop);

  [[nodiscard]] const Compute& compute() const { return compute_; }
  [[nodiscard]] Progress progress() const;

 private:
  struct Channel {
    Broadcast broadcast;
    Background sender;
  };
  Learner(const Config& config, TaskFacts task, Path run_dir, const Compute& compute,
          const Tensor& overlays, const ReplaySize& size);

  absl::Status Loop(const std::stop_token& stop);
  absl::Status TakeArrivals(bool wait, const std::stop_token& stop);
  void Update();
  // These two take a snapshot, and leave the rest to another thread.
  void Publish(Channel& to, const NamedTensors& weights);
  absl::Status BeginSave();
  absl::Status Save();
  [[nodiscard]] bool BudgetSpent() const;

  const Config config_;
  const TaskFacts task_;
  const Path run_dir_;
  const Compute compute_;
  Agent agent_;
  DeviceReplay replay_;
  Progress start_;
  std::optional<absl::Time> began_;
  Channel acting_, evaluation_;
  Background saver_;

  // These exist from Start on. The server goes first, since it calls the others.
  std::unique_ptr<Pacer> pacer_;
  std::unique_ptr<Monitor> monitor_;
  std::unique_ptr<ReplayReader> reader_;
  std::shared_ptr<LearnerService> service_;
  std::unique_ptr<Server> server_;
};

}  // namespace deguv
