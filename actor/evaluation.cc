#include "actor/evaluation.h"

#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

#include "common/console.h"
#include "common/random.h"
#include "common/status.h"

namespace deguv {
namespace {

constexpr int kThumbnailDecision = 15;

}  // namespace

absl::StatusOr<Game> PlayEpisode(const Candidate& candidate, const std::string& mode, int index,
                                 int frame_limit, absl::FunctionRef<void(const Moment&)> watch,
                                 const std::stop_token& stop) {
  const c10::InferenceMode inference;
  const auto& [config, task, player, appearances, first_seed] = candidate;
  const uint64_t seed = DeriveSeed(
      first_seed,
      appearances == Appearances::kTest ? Stream::kTestEpisode : Stream::kValidationEpisode, index);
  ASSIGN_OR_RETURN(auto environment,
                   task.make(config, {.mode = mode, .appearances = appearances, .seed = seed}));
  const std::vector<Subject> subjects = environment->Subjects();
  Game game(std::move(environment), config, task.LayoutFor(config));
  const Decider decide = player(seed);
  RETURN_IF_ERROR(game.Begin(seed, /*scene=*/index, frame_limit));
  while (!game.over()) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    const Frame seen = game.frame();
    ASSIGN_OR_RETURN(const Tensor mask, decide(game));
    watch({seen, mask, subjects});
  }
  if (game.diverged())
    Log("the simulation diverged in ", mode, " episode ", index, ", which counts as it stood");
  return game;
}

absl::Status Scorecard::Play(const Candidate& candidate, int episodes, int threads,
                             const std::stop_token& stop) {
  const auto first = static_cast<int>(results_.front().size());
  for (std::vector<Result>& results : results_) results.resize(first + episodes);
  const size_t count = modes_.size() * episodes;
  std::atomic<size_t> next = 0;
  const auto work = [&]() -> absl::Status {
    UseThreads(1);
    for (size_t i = next++; i < count; i = next++)
      RETURN_IF_ERROR(
          PlayOne(candidate, i / episodes, first + static_cast<int>(i % episodes), stop));
    return absl::OkStatus();
  };
  std::vector<absl::Status> statuses(std::min<size_t>(threads, count));
  {
    std::vector<std::jthread> workers;
    workers.reserve(statuses.size());
    for (absl::Status& status : statuses) workers.emplace_back([&] { status = work(); });
  }
  for (const absl::Status& status : statuses) RETURN_IF_ERROR(status);
  return absl::OkStatus();
}

absl::Status Scorecard::PlayOne(const Candidate& candidate, size_t mode, int index,
                                const std::stop_token& stop) {
  Result& result = results_[mode][index];
  if (candidate.config.masker != "none") result.mask.emplace();
  int decision = 0;
  const auto watch = [&](const Moment& moment) {
    if (!result.mask) return;
    result.mask->Count(moment.frame, moment.mask, moment.subjects);
    if (index == 0 && decision++ <= kThumbnailDecision)
      result.thumbnail = Thumbnail(moment.frame, moment.mask);
  };
  ASSIGN_OR_RETURN(const Game game, PlayEpisode(candidate, modes_[mode], index,
                                                candidate.task.horizon, watch, stop));
  const Episode& episode = game.episode();
  result.total = std::accumulate(episode.rewards.begin(), episode.rewards.end(), 0.0);
  result.success = episode.success;
  return absl::OkStatus();
}

proto::Evaluation Scorecard::Summary() const {
  proto::Evaluation evaluation;
  for (size_t i = 0; i < modes_.size(); ++i) {
    const std::vector<Result>& results = results_[i];
    const auto mean = [&](const auto& value) {
      double sum = 0;
      for (const Result& result : results) sum += value(result);
      return sum / results.size();
    };
    proto::ModeScore& score = *evaluation.add_modes();
    score.set_mode(modes_[i]);
    score.set_episodes(results.size());
    score.set_mean_return(mean([](const Result& r) { return r.total; }));
    score.set_return_std(std::sqrt(
        mean([&](const Result& r) { return std::pow(r.total - score.mean_return(), 2); })));
    if (results.front().success)
      score.set_success(mean([](const Result& r) { return r.success.value_or(false); }));
    if (!results.front().mask) continue;
    MaskTally all;
    for (const Result& result : results) all.Add(*result.mask);
    *score.mutable_mask() = all.Shares();
    score.set_thumbnail(results.front().thumbnail);
  }
  return evaluation;
}

std::vector<std::string> ValidationModes(const Config& config, const TaskInfo& task) {
  return config.eval_modes == "all" ? task.modes : std::vector{task.modes.front()};
}

absl::StatusOr<proto::Evaluation> Validate(const Config& config, const TaskInfo& task,
                                           const Policy& policy, int threads,
                                           const std::stop_token& stop) {
  Scorecard scorecard(ValidationModes(config, task));
  RETURN_IF_ERROR(scorecard.Play(
      {config, task, PlayerOf(policy, config), Appearances::kValidation, config.seed},
      config.eval_episodes, threads, stop));
  return scorecard.Summary();
}

}  // namespace deguv
