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

struct Result {
  double total = 0;
  std::optional<bool> success;
};

proto::ModeScore Summarise(const std::string& mode, std::span<const Result> results) {
  const auto mean = [&](const auto& value) {
    double sum = 0;
    for (const Result& result : results) sum += value(result);
    return sum / results.size();
  };
  proto::ModeScore score;
  score.set_mode(mode);
  score.set_episodes(results.size());
  score.set_mean_return(mean([](const Result& r) { return r.total; }));
  score.set_return_std(
      std::sqrt(mean([&](const Result& r) { return std::pow(r.total - score.mean_return(), 2); })));
  if (results.front().success)
    score.set_success(mean([](const Result& r) { return r.success.value_or(false); }));
  return score;
}

}  // namespace

absl::StatusOr<Game> PlayEpisode(const Candidate& candidate, const std::string& mode, int index,
                                 int frame_limit, absl::FunctionRef<void(const Game&)> watch,
                                 const std::stop_token& stop) {
  const c10::InferenceMode inference;
  const auto& [config, task, policy, appearances, first_seed] = candidate;
  const uint64_t seed = DeriveSeed(
      first_seed,
      appearances == Appearances::kTest ? Stream::kTestEpisode : Stream::kValidationEpisode, index);
  ASSIGN_OR_RETURN(auto environment,
                   task.make(config, {.mode = mode, .appearances = appearances, .seed = seed}));
  const Layout layout = task.LayoutFor(config);
  Game game(std::move(environment), config, layout);
  const Tensor no_noise = at::zeros({1, layout.action_size});
  RETURN_IF_ERROR(game.Begin(seed, /*scene=*/index, frame_limit));
  while (!game.over()) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    watch(game);
    Game::Play(policy, std::array{&game}, no_noise);
  }
  if (game.diverged())
    Log("the simulation diverged in ", mode, " episode ", index, ", which counts as it stood");
  return game;
}

absl::StatusOr<proto::Evaluation> Evaluate(const Candidate& candidate,
                                           const std::vector<std::string>& modes, int episodes,
                                           int threads, const std::stop_token& stop) {
  std::vector<Result> results(modes.size() * episodes);
  std::atomic<size_t> next = 0;
  const auto work = [&]() -> absl::Status {
    UseThreads(1);
    for (size_t i = next++; i < results.size(); i = next++) {
      ASSIGN_OR_RETURN(const Game game,
                       PlayEpisode(
                           candidate, modes[i / episodes], static_cast<int>(i % episodes),
                           candidate.task.horizon, [](const Game&) {}, stop));
      const Episode& episode = game.episode();
      results[i] = {std::accumulate(episode.rewards.begin(), episode.rewards.end(), 0.0),
                    episode.success};
    }
    return absl::OkStatus();
  };
  std::vector<absl::Status> statuses(std::min<size_t>(threads, results.size()));
  {
    std::vector<std::jthread> workers;
    workers.reserve(statuses.size());
    for (absl::Status& status : statuses) workers.emplace_back([&] { status = work(); });
  }
  for (const absl::Status& status : statuses) RETURN_IF_ERROR(status);

  proto::Evaluation evaluation;
  for (size_t i = 0; i < modes.size(); ++i) {
    *evaluation.add_modes() =
        Summarise(modes[i], std::span(results).subspan(i * episodes, episodes));
  }
  return evaluation;
}

std::optional<double> Retention(const proto::Evaluation& evaluation) {
  double train = 0;
  double others = 0;
  for (const proto::ModeScore& score : evaluation.modes())
    (score.mode() == "train" ? train : others) += score.mean_return();
  if (train <= 0 || evaluation.modes_size() < 2) return std::nullopt;
  return others / train / (evaluation.modes_size() - 1);
}

}  // namespace deguv
