// `deguv train`: every role on this machine, as threads that talk over gRPC as a cluster's do.

#include <thread>

#include "absl/cleanup/cleanup.h"
#include "actor/roles.h"
#include "cli/commands.h"
#include "cli/training_run.h"
#include "common/console.h"
#include "common/machine.h"
#include "replay/service.h"

namespace deguv {
namespace {

class Train final : public Command {
 public:
  void Declare(Flags& flags) override {
    run_.Declare(flags);
    flags.Number("--actors", actors_, 1, 1024,
                 "Actor threads; by default as many as can be kept busy");
    flags.Number("--shards", shards_, 1, 256,
                 "Replay shards; by default one, and never fewer than the run has");
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Network network, run_.network().Resolve());
    RETURN_IF_ERROR(run_.Open(actors_, network, stop));
    std::vector<std::string> addresses;
    for (int i = 0; i < shards_ || std::filesystem::exists(ShardFolder(i)); ++i) {
      ASSIGN_OR_RETURN(ServedShard shard, ServeShard(ShardFolder(i), kFreeLoopbackPort));
      addresses.push_back(shard.server->address());
      servers_.push_back(std::move(shard.server));
    }
    ASSIGN_OR_RETURN(const auto shards, ConnectShards(addresses, {}));
    ASSIGN_OR_RETURN(const std::string learner,
                     run_.learner().Start({.listen = kFreeLoopbackPort, .shards = shards}, stop));
    Log("learner: listening on ", learner);
    ASSIGN_OR_RETURN(const bool finished, TrainBesideWorkers(learner, stop));
    return run_.Close(finished, stop);
  }

 private:
  [[nodiscard]] Path ShardFolder(int index) const {
    return run_.directory() / "replay" / absl::StrCat("shard-", index);
  }

  // If any role fails, all stop, and the learner saves.
  absl::StatusOr<bool> TrainBesideWorkers(const std::string& learner, const std::stop_token& stop) {
    const std::stop_source all;
    const std::stop_callback forward(stop, [&] { all.request_stop(); });
    std::vector<absl::Status> statuses(actors_ + 1);
    absl::StatusOr<bool> finished;
    {
      std::vector<std::jthread> workers;
      const absl::Cleanup stop_workers = [&] { all.request_stop(); };
      for (int i = 0; i <= actors_; ++i) {
        workers.emplace_back([&, i] {
          if (i == actors_) LowerThreadPriority();  // Evaluation must not slow learning.
          const WorkerOptions options{.learner = learner,
                                      .index = static_cast<uint64_t>(i),
                                      .threads = std::max(1, AvailableCores() - actors_ - 1)};
          statuses[i] = (i < actors_ ? RunActor : RunEvaluator)(options, all.get_token());
          if (!absl::IsCancelled(statuses[i])) all.request_stop();
        });
      }
      finished = run_.learner().Train(all.get_token());
    }
    for (const absl::Status& status : statuses) {
      if (!absl::IsCancelled(status)) return status;
    }
    return finished;
  }

  std::vector<std::unique_ptr<Server>>
      servers_;  // They outlive the learner, which reads from them.
  TrainingRun run_{/*cluster=*/false};
  int actors_ = 0;
  int shards_ = 1;
};

}  // namespace

CommandEntry TrainCommand() {
  return {"train", "Train on this machine, then evaluate; repeat the command to resume",
          "deguv train --seed 2 --set controller=osc_pose --frames 5e5", std::make_unique<Train>()};
}

}  // namespace deguv
