// The options of commands that talk to other processes.
#pragma once

#include "cli/command.h"
#include "common/metrics_server.h"
#include "remote/task.h"

namespace deguv {

class NetworkFlags {
 public:
  // For one that only asks.
  void DeclareClient(Flags& flags);
  // For one that runs a role. A `remote` role is a process of a cluster.
  void DeclareRole(Flags& flags, bool remote = true);
  // For one that may play a remote task. Resolve then directs such tasks there.
  void DeclareEnvironment(Flags& flags);

  [[nodiscard]] absl::StatusOr<Network> Resolve() const;
  [[nodiscard]] absl::StatusOr<std::unique_ptr<MetricsServer>> ServeMetrics(
      const Network& network) const;
  // Whether the metrics have an address that Prometheus can know.
  [[nodiscard]] bool scraped() const { return !metrics_.ends_with(":0"); }
  [[nodiscard]] bool stay() const { return stay_; }

 private:
  std::string credentials_;
  std::string environment_ = kUsualEnvironmentAddress;
  std::string metrics_ = kFreeLoopbackPort;
  bool insecure_ = false, stay_ = false;
  int patience_seconds_ = static_cast<int>(absl::ToInt64Seconds(Network().patience));
};

}  // namespace deguv
