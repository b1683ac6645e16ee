// `deguv learner`: the learner alone, for shards and actors that run elsewhere.

#include "cli/commands.h"
#include "cli/training_run.h"
#include "common/console.h"

namespace deguv {
namespace {

// A few of Prometheus's scrapes, so that it can raise the alert for a loss that is not finite.
constexpr absl::Duration kLastWords = absl::Seconds(15);

class LearnerRole final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("--listen", wiring_.listen, "Address to serve actors and evaluators on");
    flags.List("--replay", shards_, "Addresses of the shards");
    flags.List("--advertise", wiring_.advertised,
               "Their addresses for actors, if different; :PORT means on the learner's host");
    run_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    RETURN_IF_ERROR(Wire());
    int actors = 1;  // One may share this machine.
    RETURN_IF_ERROR(run_.Open(actors, wiring_.network, stop));
    ASSIGN_OR_RETURN(const std::string address, run_.learner().Start(wiring_, stop));
    Log("learner: listening on ", address);
    const absl::StatusOr<bool> finished = run_.learner().Train(stop);
    if (absl::IsAborted(finished.status()) && run_.network().scraped()) Sleep(kLastWords, stop);
    RETURN_IF_ERROR(finished.status());
    if (*finished) run_.learner().Dismiss(stop);
    auto output = run_.Close(*finished, stop);
    if (output.ok() && run_.network().stay() && !stop.stop_requested()) {
      Log(output->text, "staying up until stopped");
      while (Sleep(absl::Hours(1), stop)) {
      }
    }
    return output;
  }

 private:
  absl::Status Wire() {
    if (shards_.empty()) return Invalid("--replay is required (see --help)");
    ASSIGN_OR_RETURN(wiring_.network, run_.network().Resolve());
    ASSIGN_OR_RETURN(const Address listen, ParseAddress(wiring_.listen, wiring_.network));
    ASSIGN_OR_RETURN(wiring_.shards, ConnectShards(shards_, wiring_.network));
    if (!wiring_.advertised.empty() && wiring_.advertised.size() != shards_.size())
      return Invalid("--advertise needs one address for each of --replay");
    std::vector<std::string> located = wiring_.advertised;
    for (std::string& address : located) address = LocateShard(address, listen);
    return Within("--advertise", ConnectShards(located, wiring_.network).status());
  }

  TrainingRun run_{/*cluster=*/true};
  Wiring wiring_{.listen = "127.0.0.1:7000"};
  std::vector<std::string> shards_;
};

}  // namespace

CommandEntry LearnerCommand() {
  return {"learner", "Run the learner of a cluster",
          "deguv learner --listen 127.0.0.1:7000 --replay 127.0.0.1:7100",
          std::make_unique<LearnerRole>()};
}

}  // namespace deguv
