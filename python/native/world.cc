#include "python/native/world.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "common/random.h"
#include "common/status.h"
#include "sim/decision.h"

namespace deguv {

World::World(const Experiment& experiment, EnvironmentOptions options)
    : experiment_(experiment),
      options_(std::move(options)),
      frame_(experiment.config.image_size),
      sight_(experiment.config.image_size, experiment.config.frame_stack) {}

absl::StatusOr<World> World::Make(const Experiment& experiment, EnvironmentOptions options) {
  World world(experiment, std::move(options));
  RETURN_IF_ERROR(world.Remake());
  return world;
}

absl::Status World::Remake() {
  ASSIGN_OR_RETURN(environment_, experiment_.task->make(experiment_.config, options_));
  episodes_ = 0;
  return absl::OkStatus();
}

absl::Status World::Reset(std::optional<uint64_t> seed) {
  over_ = true;
  if (seed) {
    options_.seed = *seed;
    RETURN_IF_ERROR(Remake());
  }
  const uint64_t own = DeriveSeed(options_.seed, Stream::kTrainingEpisode, episodes_++);
  RETURN_IF_ERROR(
      environment_->Reset(own, options_.mode == "train" ? 0 : Random(own).Below(INT_MAX)));
  Begin();
  return absl::OkStatus();
}

absl::Status World::Place(std::span<const double> positions) {
  if (episodes_ == 0) return Refused("call reset first");
  const size_t size = environment_->Positions().size();
  if (positions.size() != size ||
      !std::ranges::all_of(positions, [](double x) { return std::isfinite(x); }))
    return Invalid("the positions must be ", size, " finite numbers");
  environment_->SetPositions(positions);
  Begin();
  return absl::OkStatus();
}

void World::Begin() {
  frames_ = 0;
  over_ = false;
  Look(std::vector<float>(experiment_.task->action_size(experiment_.config)), /*first=*/true);
}

Outcome World::Step(std::span<const float> action) {
  const auto& [config, task] = experiment_;
  auto [outcome, frames] =
      Hold(*environment_, action, std::min(config.action_repeat, task->horizon - frames_));
  frames_ += frames;
  if (outcome.diverged) {
    outcome = {.success = outcome.success ? std::optional(false) : std::nullopt, .diverged = true};
  } else {
    Look(action, /*first=*/false);
  }
  outcome.truncated = outcome.diverged || frames_ >= task->horizon;
  over_ = outcome.terminal || outcome.truncated;
  return outcome;
}

void World::Look(std::span<const float> last_action, bool first) {
  environment_->Render(frame_);
  sight_.Push(frame_, first);
  if (experiment_.config.command_history) {
    sight_.commands.clear();
    for (const float value : last_action) sight_.commands.push_back(std::clamp(value, -1.0F, 1.0F));
    std::ranges::copy(environment_->SummedCommands(), std::back_inserter(sight_.commands));
  }
  if (experiment_.config.proprioception) sight_.proprioception = environment_->Proprioception();
}

}  // namespace deguv
