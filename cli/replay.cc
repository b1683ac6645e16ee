// `deguv replay`: one shard.

#include "cli/commands.h"
#include "cli/network_flags.h"
#include "common/console.h"
#include "common/stop.h"
#include "replay/service.h"

namespace deguv {
namespace {

class ReplayRole final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("--listen", listen_, "Address to serve on");
    flags.Required("--dir", folder_, "Folder to keep the chunks in");
    flags.Text("--run-name", run_name_, "Serve only a learner whose run directory has this name");
    network_.DeclareRole(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Network network, network_.Resolve());
    ASSIGN_OR_RETURN(const auto metrics, network_.ServeMetrics(network));
    ASSIGN_OR_RETURN(const ServedShard served, ServeShard(folder_, listen_, network, run_name_));
    Log("replay: listening on ", served.server->address());
    while (Sleep(absl::Milliseconds(250), stop)) {
      if (const absl::Status failure = served.shard->failure(); !failure.ok())
        return absl::InternalError(absl::StrCat(failure.message(), "; a restart rereads the disk"));
      if (!served.shard->finished() || network_.stay()) continue;
      Log("the run has finished");
      break;
    }
    return Output();
  }

 private:
  std::string listen_ = "127.0.0.1:7100";
  std::string folder_, run_name_;
  NetworkFlags network_;
};

}  // namespace

CommandEntry ReplayCommand() {
  return {"replay", "Run one replay shard of a cluster",
          "deguv replay --listen 127.0.0.1:7100 --dir shard-0", std::make_unique<ReplayRole>()};
}

}  // namespace deguv
