// Lets Prometheus scrape the process.
#pragma once

#include <memory>
#include <string>

#include "common/network.h"

namespace deguv {

class MetricsServer {
 public:
  // Serves /metrics until destroyed, and says where. Port 0 takes a free one. Off loopback, the
  // network's credentials make it mutual TLS.
  static absl::StatusOr<std::unique_ptr<MetricsServer>> Start(const std::string& address,
                                                              const Network& network);
  virtual ~MetricsServer() = default;
};

}  // namespace deguv
