#include "cli/bench/fixtures.h"

#include "actor/exploration.h"
#include "actor/game.h"
#include "replay/service.h"

namespace deguv {
namespace {

Config Unpaced(Config config) {
  config.frames = 0;
  config.minutes = 1;
  config.free_running = true;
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
    RETURN_IF_ERROR(game.Begin(i, 0, task->horizon));
    while (!game.over()) game.Advance(exploration.UniformAction());
    episodes.push_back(game.episode());
  }
  return episodes;
}

BenchShards::~BenchShards() {
  servers_.clear();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

absl::Status BenchShards::Start(const Experiment& experiment, int count, int64_t capacity,
                                const std::stop_token& stop) {
  std::vector<std::string> addresses;
  for (int i = 0; i < count; ++i) {
    ASSIGN_OR_RETURN(ServedShard shard, ServeShard(folder_ / absl::StrCat(i), kFreeLoopbackPort));
    addresses.push_back(shard.server->address());
    servers_.push_back(std::move(shard.server));
  }
  ASSIGN_OR_RETURN(peers_, ConnectShards(addresses, {}));
  options_ = {.run = kBenchRun,
              .layout = experiment.task->LayoutFor(experiment.config),
              .horizon = experiment.task->horizon,
              .shard_capacity = (capacity + count - 1) / count};
  return ReadAll(stop).status();  // Which binds them.
}

absl::StatusOr<std::pair<int64_t, Totals>> BenchShards::ReadAll(const std::stop_token& stop) const {
  ReplayReader reader(peers_, options_);
  int64_t transitions = 0;
  while (!stop.stop_requested()) {
    ASSIGN_OR_RETURN(const Delivery delivery, reader.Take(absl::Seconds(1), stop));
    for (const Arrival& arrival : delivery.arrivals)
      transitions += arrival.episode ? arrival.episode->transitions() : 0;
    if (delivery.caught_up) return std::pair(transitions, delivery.total);
  }
  return absl::CancelledError("stopped");
}

// The pacer starts past its random transitions, so that every action is the policy's.
BenchLearner::BenchLearner(const Experiment& experiment)
    : config_(Unpaced(experiment.config)),
      policy_(config_, experiment.task->LayoutFor(config_), ActingCompute(config_), config_.seed),
      pacer_(config_, experiment.task->horizon, /*epoch=*/1,
             {.transitions = config_.random_transitions}, Pacer::Replay::kReady) {}

absl::Status BenchLearner::Start(const std::string& shard) {
  Publish();
  LearnerService::Parts parts{.credit = pacer_,
                              .roster = roster_,
                              .acting = acting_,
                              .next_snapshot = [](uint64_t, absl::Duration) { return nullptr; },
                              .on_report = [](const auto&) {},
                              .status = [] { return proto::RunStatus(); }};
  parts.welcome.set_run(kBenchRun);
  parts.welcome.set_config(ToYaml(config_));
  parts.welcome.add_advertised(shard);
  ASSIGN_OR_RETURN(server_, Server::Start(kFreeLoopbackPort, {},
                                          std::make_shared<LearnerService>(std::move(parts)),
                                          LearnerService::kLargestRequestBytes));
  return absl::OkStatus();
}

size_t BenchLearner::Publish() {
  acting_.Publish(
      {.epoch = 1, .updates = ++version_, .bytes = Serialise({.tensors = policy_.Weights()})});
  return acting_.Newest()->bytes.size();
}

}  // namespace deguv
