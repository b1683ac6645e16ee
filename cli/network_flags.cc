#include "cli/network_flags.h"

namespace deguv {

void NetworkFlags::DeclareClient(Flags& flags) {
  flags.Text("--credentials", credentials_,
             "A folder from `deguv certs`, for mutual TLS; any address but loopback needs it");
  flags.Switch("--insecure", insecure_,
               "Allow addresses other than loopback, without encryption or authentication");
}

void NetworkFlags::DeclareRole(Flags& flags, bool remote) {
  flags.Text("--metrics", metrics_,
             "Address to serve Prometheus metrics on; port 0 takes a free one");
  DeclareClient(flags);
  if (!remote) return;
  flags.Number("--patience", patience_seconds_, 1, 10'000'000,
               "Seconds to wait for a role that this one needs, before failing; by default 300");
  flags.Switch("--stay", stay_,
               "Stay up when the run ends, for a supervisor that restarts whatever exits");
}

void NetworkFlags::DeclareEnvironment(Flags& flags) {
  flags.Text("--environment", environment_, "Address at which a remote task is offered");
}

absl::StatusOr<Network> NetworkFlags::Resolve() const {
  Network network{.insecure = insecure_, .patience = absl::Seconds(patience_seconds_)};
  if (!credentials_.empty()) {
    if (insecure_) return Invalid("--credentials and --insecure exclude each other");
    ASSIGN_OR_RETURN(network.credentials, LoadCredentials(credentials_));
  }
  ReachRemoteTasksAt(environment_, network);
  return network;
}

absl::StatusOr<std::unique_ptr<MetricsServer>> NetworkFlags::ServeMetrics(
    const Network& network) const {
  return MetricsServer::Start(metrics_, network);
}

}  // namespace deguv
