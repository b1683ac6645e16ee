#include "common/metrics.h"

#include "common/console.h"
#include "common/rpc.h"
#include "common/status.h"
#include "prometheus/registry.h"

namespace deguv {
namespace {

const std::shared_ptr<prometheus::Registry>& Registry() {
  static const auto kRegistry = std::make_shared<prometheus::Registry>();
  return kRegistry;
}

}  // namespace

prometheus::Counter& Counter(const std::string& name, const std::string& help,
                             const prometheus::Labels& labels) {
  return prometheus::BuildCounter()
      .Name("deguv_" + name)
      .Help(help)
      .Register(*Registry())
      .Add(labels);
}

prometheus::Gauge& Gauge(const std::string& name, const std::string& help,
                         const prometheus::Labels& labels) {
  return prometheus::BuildGauge()
      .Name("deguv_" + name)
      .Help(help)
      .Register(*Registry())
      .Add(labels);
}

absl::StatusOr<std::unique_ptr<prometheus::Exposer>> ServeMetrics(const std::string& address,
                                                                  bool insecure) {
  ASSIGN_OR_RETURN(Address parsed, ParseAddress(address, insecure));
  if (parsed.host == "localhost") parsed.host = "127.0.0.1";
  std::unique_ptr<prometheus::Exposer> exposer;
  try {
    exposer = std::make_unique<prometheus::Exposer>(parsed.ToString(), /*num_threads=*/1);
  } catch (const std::exception&) {
    return Refused("cannot serve metrics on ", address, "; is the port in use?");
  }
  exposer->RegisterCollectable(Registry());
  parsed.port = exposer->GetListeningPorts().front();
  Log("metrics: http://", parsed.ToString(), "/metrics");
  return exposer;
}

}  // namespace deguv
