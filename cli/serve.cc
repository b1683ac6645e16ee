// `deguv serve`: an exported policy behind gRPC.

#include "cli/commands.h"
#include "cli/network_flags.h"
#include "cli/policy_flags.h"
#include "common/console.h"
#include "common/stop.h"
#include "serving/service.h"

namespace deguv {
namespace {

class Serve final : public Command {
 public:
  void Declare(Flags& flags) override {
    policy_.Declare(flags);
    flags.Text("--listen", listen_, "Address to serve on");
    network_.DeclareRole(flags, /*remote=*/false);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Network network, network_.Resolve());
    ASSIGN_OR_RETURN(const ExportedPolicy policy, ExportedPolicy::Read(policy_.file));
    ASSIGN_OR_RETURN(const auto metrics, network_.ServeMetrics(network));
    ASSIGN_OR_RETURN(const auto server,
                     ServePolicy(policy, policy_.FramingOf(policy.card), listen_, network));
    Log("policy: listening on ", server->address());
    while (Sleep(absl::Hours(1), stop)) {
    }
    return Output();
  }

 private:
  PolicyFlags policy_;
  std::string listen_ = "127.0.0.1:7200";
  NetworkFlags network_;
};

}  // namespace

CommandEntry ServeCommand() {
  return {"serve", "Answer robots' pictures with an exported policy's actions, over gRPC",
          "deguv serve lift.onnx --listen 127.0.0.1:7200", std::make_unique<Serve>()};
}

}  // namespace deguv
