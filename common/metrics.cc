#include "common/metrics.h"

#include "prometheus/registry.h"
#include "prometheus/text_serializer.h"

namespace deguv {
namespace {

prometheus::Registry& Registry() {
  static prometheus::Registry registry;
  return registry;
}

}  // namespace

prometheus::Counter& Counter(const std::string& name, const std::string& help,
                             const prometheus::Labels& labels) {
  return prometheus::BuildCounter()
      .Name("deguv_" + name)
      .Help(help)
      .Register(Registry())
      .Add(labels);
}

prometheus::Gauge& Gauge(const std::string& name, const std::string& help,
                         const prometheus::Labels& labels) {
  return prometheus::BuildGauge().Name("deguv_" + name).Help(help).Register(Registry()).Add(labels);
}

std::string MetricsPage() { return prometheus::TextSerializer().Serialize(Registry().Collect()); }

}  // namespace deguv
