#include "cli/bench/fixtures.h"

#include "actor/exploration.h"
#include "actor/game.h"
#include "replay/reader.h"
#include "replay/service.h"

namespace deguv {
namespace {

Config Unpaced(Config config) {
  config.frames = 0;
  config.minutes = 1;
  config.credit_window = 100'000'000;
  config.random_transitions = 1;
  return config;
}

}  // namespace

absl::StatusOr<std::vector<Episode>> RandomEpisodes(const Experiment& experiment, int count) {
  const auto& [config, task] = experiment;
  ASSIGN_OR_RETURN(auto environment, task->make(config, {}));
  Game game(std::move(environment), config, task->LayoutFor(config));
  Exploration exploration(config.seed, task->action_size(config), 0);
  std::vector<Episode> episodes;
  for (int i = 0; i < count; ++i) {
    for (game.Begin(i, 0, task->horizon); !game.over();) game.Advance(exploration.UniformAction());
    episodes.push_back(game.episode());
  }
  return episodes;
}

BenchShard::~BenchShard() {
  server_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

absl::Status BenchShard::Start(const Layout& layout, int64_t capacity,
                               const std::stop_token& stop) {
  ASSIGN_OR_RETURN(server_, ServeShard(folder_, kFreeLoopbackPort, /*insecure=*/false));
  ASSIGN_OR_RETURN(Peer peer, Peer::Connect("replay shard", address(), /*insecure=*/false));
  peers_.push_back(std::move(peer));
  return ReplayReader::Start(peers_, kBenchRun, layout, capacity, stop).status();
}

// The pacer starts past its random transitions, so that every action is the policy's.
BenchLearner::BenchLearner(const Experiment& experiment)
    : config_(Unpaced(experiment.config)),
      policy_(config_, experiment.task->LayoutFor(config_), ActingCompute(config_), config_.seed),
      pacer_(config_, experiment.task->horizon, /*epoch=*/1,
             {.transitions = config_.random_transitions}) {}

absl::Status BenchLearner::Start(const std::string& shard) {
  Publish();
  LearnerService::Parts parts{
      .pacer = pacer_, .acting = acting_, .evaluation = evaluation_, .on_report = [](const auto&) {
      }};
  parts.welcome.set_run(kBenchRun);
  parts.welcome.set_config(ToYaml(config_));
  parts.welcome.add_shards(shard);
  ASSIGN_OR_RETURN(server_, Server::Start(kFreeLoopbackPort, /*insecure=*/false,
                                          std::make_shared<LearnerService>(std::move(parts))));
  return absl::OkStatus();
}

size_t BenchLearner::Publish() {
  acting_.Publish(
      {.epoch = 1, .updates = ++version_, .bytes = Serialise({.tensors = policy_.Weights()})});
  return acting_.Newest()->bytes.size();
}

}  // namespace deguv
