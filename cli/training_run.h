// What `train` and `learner` share: opening a run directory, and closing the run.
#pragma once

#include <optional>

#include "cli/config_flags.h"
#include "cli/network_flags.h"
#include "learner/learner.h"

namespace deguv {

class TrainingRun {
 public:
  // A `cluster`'s learner has nobody at the keyboard, so it goes back past a damaged checkpoint.
  explicit TrainingRun(bool cluster) : cluster_(cluster) {}

  void Declare(Flags& flags);

  // Checks the configuration and the directory, claims that and prepares the learner, changing
  // nothing that the directory holds until all is well. `actors` is how many share this machine; 0
  // is replaced by the number that suits it.
  absl::Status Open(int& actors, const Network& network, const std::stop_token& stop);

  // After training: evaluates and writes the summary if it `finished`, or says how to resume.
  [[nodiscard]] absl::StatusOr<Output> Close(bool finished, const std::stop_token& stop) const;

  [[nodiscard]] Path directory() const { return directory_; }
  [[nodiscard]] const NetworkFlags& network() const { return network_; }
  Learner& learner() { return *learner_; }

 private:
  // The checkpoint to resume from, if there is one.
  [[nodiscard]] absl::StatusOr<std::optional<Checkpoint>> Inspect() const;

  const bool cluster_;
  bool lockstep_ = false;
  ConfigFlags config_flags_;
  NetworkFlags network_;
  std::string directory_;
  Experiment experiment_{};
  std::optional<File> claim_;
  std::unique_ptr<MetricsServer> metrics_;
  std::unique_ptr<Learner> learner_;
};

}  // namespace deguv
