// `deguv bench actor`: a whole actor, with its policy, compression and sending. It shares one core
// with its shard and the learner's service, and only acknowledged frames count.

#include <thread>

#include "absl/strings/str_format.h"
#include "actor/roles.h"
#include "cli/bench/fixtures.h"
#include "cli/bench/stopwatch.h"
#include "cli/commands.h"
#include "common/machine.h"
#include "replay/reader.h"

namespace deguv {
namespace {

constexpr int64_t kCapacity = 20'000;

class BenchActor final : public Command {
 public:
  void Declare(Flags& flags) override {
    config_flags_.Declare(flags, {"task", "algorithm", "preset", "seed"});
    stopwatch_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    StayOnOneCore();
    UseThreads(1);
    // With episodes of one length, all environments end together, and a round has no loose ends.
    ASSIGN_OR_RETURN(const Experiment experiment,
                     config_flags_.Resolve({{"preset", "paper"}, {"long_episode_every", "0"}}));
    const Config& config = experiment.config;
    BenchShards shard;
    RETURN_IF_ERROR(shard.Start(experiment, /*count=*/1, kCapacity, stop));
    BenchLearner learner(experiment);
    RETURN_IF_ERROR(learner.Start(shard.peers().front().address()));
    ReplayReader reader(shard.peers(), shard.options());

    const std::stop_source ended;
    const std::stop_callback forward(stop, [&] { ended.request_stop(); });
    absl::Status status;
    std::jthread actor([&](const std::stop_token& own_stop) {
      status = RunActor({.learner = learner.address()}, own_stop);
      ended.request_stop();
    });
    Totals acknowledged;
    const auto timing = stopwatch_.Measure(
        [&] {
          const Totals before = acknowledged;
          while (acknowledged.chunks < before.chunks + config.environments &&
                 !ended.stop_requested()) {
            const auto delivery = reader.Take(absl::Seconds(1), ended.get_token());
            if (delivery.ok()) acknowledged = delivery->total;
          }
          return acknowledged.frames - before.frames;
        },
        ended.get_token());
    actor.request_stop();
    actor.join();
    if (!absl::IsCancelled(status)) return status;
    return Output{{{"task", config.task},
                   {"preset", config.preset},
                   {"image_size", config.image_size},
                   {"action_repeat", config.action_repeat},
                   {"environments", config.environments},
                   {"bytes_per_transition",
                    static_cast<double>(acknowledged.bytes) / acknowledged.transitions},
                   {"frames_per_second", timing.rate()}},
                  absl::StrFormat("%s, %s, %d environments, one core: %.0f frames/s\n", config.task,
                                  config.preset, config.environments, timing.rate())};
  }

 private:
  ConfigFlags config_flags_;
  Stopwatch stopwatch_;
};

}  // namespace

CommandEntry BenchActorCommand() {
  return {"bench actor",
          "Frames per second of a whole actor on one core; by default with the paper preset",
          "deguv bench actor --preset quick", std::make_unique<BenchActor>()};
}

}  // namespace deguv
