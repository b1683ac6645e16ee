// `deguv learner`: the learner alone, for shards and actors that run elsewhere.

#include "cli/commands.h"
#include "cli/training_run.h"
#include "common/console.h"

namespace deguv {
namespace {

// Long enough for every waiting actor to hear that the run is over.
constexpr absl::Duration kFarewell = absl::Seconds(2);

class LearnerRole final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("--listen", listen_, "Address to serve actors and evaluators on");
    flags.List("--replay", shards_, "Addresses of the shards, as actors can reach them too");
    run_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    if (shards_.empty()) return Invalid("--replay is required (see --help)");
    const bool insecure = run_.network().insecure;
    for (const std::string& address : shards_)
      RETURN_IF_ERROR(ParseAddress(address, insecure).status());
    RETURN_IF_ERROR(ParseAddress(listen_, insecure).status());
    // An actor may share this machine, and a small update crawls if its threads fight for a core.
    int actors = 1;
    RETURN_IF_ERROR(run_.Open(actors, stop));
    const auto address = run_.learner().Start(listen_, shards_, insecure, stop);
    if (absl::IsCancelled(address.status())) return run_.Close(/*finished=*/false, stop);
    RETURN_IF_ERROR(address.status());
    Log("learner: listening on ", *address);
    ASSIGN_OR_RETURN(const bool finished, run_.learner().Train(stop));
    const absl::Time leave = absl::Now() + kFarewell;
    auto output = run_.Close(finished, stop);
    Sleep(leave - absl::Now(), stop);
    return output;
  }

 private:
  TrainingRun run_;
  std::string listen_ = "127.0.0.1:7000";
  std::vector<std::string> shards_;
};

}  // namespace

CommandEntry LearnerCommand() {
  return {"learner", "Run the learner of a cluster",
          "deguv learner --listen 127.0.0.1:7000 --replay 127.0.0.1:7100",
          std::make_unique<LearnerRole>()};
}

}  // namespace deguv
