// A task as Gymnasium steps it: a decision at a time, with the observation that a policy takes.
#pragma once

#include "common/sight.h"
#include "sim/experiment.h"

namespace deguv {

// Not thread-safe.
class World {
 public:
  static absl::StatusOr<World> Make(const Experiment& experiment, EnvironmentOptions options);

  // A seed fixes this episode and all later ones, and draws again what an environment draws once.
  absl::Status Reset(std::optional<uint64_t> seed);
  // The episode must not be over. The time limit, and a simulation that diverges, truncate it.
  Outcome Step(std::span<const float> action);
  // Starts afresh from these coordinates, at rest.
  absl::Status Place(std::span<const double> positions);

  [[nodiscard]] bool over() const { return over_; }
  [[nodiscard]] const Sight& sight() const { return sight_; }
  [[nodiscard]] const Environment& environment() const { return *environment_; }

 private:
  World(const Experiment& experiment, EnvironmentOptions options);

  absl::Status Remake();
  void Begin();
  void Look(std::span<const float> last_action, bool first);

  Experiment experiment_;
  EnvironmentOptions options_;
  std::unique_ptr<Environment> environment_;
  uint64_t episodes_ = 0;
  int frames_ = 0;
  bool over_ = true;
  Frame frame_;
  Sight sight_;
};

}  // namespace deguv
