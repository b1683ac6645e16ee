// `deguv replay`: one shard.

#include "cli/commands.h"
#include "cli/config_flags.h"
#include "common/console.h"
#include "common/metrics.h"
#include "common/stop.h"
#include "replay/service.h"

namespace deguv {
namespace {

class ReplayRole final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("--listen", listen_, "Address to serve on");
    flags.Required("--dir", folder_, "Folder to keep the chunks in");
    network_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const auto metrics, ServeMetrics(network_.metrics, network_.insecure));
    ASSIGN_OR_RETURN(const auto shard, ServeShard(folder_, listen_, network_.insecure));
    Log("replay: listening on ", shard->address());
    while (Sleep(absl::Hours(1), stop)) {
    }
    return Output();
  }

 private:
  std::string listen_ = "127.0.0.1:7100";
  std::string folder_;
  NetworkFlags network_;
};

}  // namespace

CommandEntry ReplayCommand() {
  return {"replay", "Run one replay shard of a cluster, until stopped",
          "deguv replay --listen 127.0.0.1:7100 --dir shard-0", std::make_unique<ReplayRole>()};
}

}  // namespace deguv
