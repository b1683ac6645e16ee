// The process's Prometheus metrics. Thread-safe.
#pragma once

#include <string>

#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/labels.h"

namespace deguv {

// Each returns the same metric for the same name and labels. Names get the prefix "deguv_".
prometheus::Counter& Counter(const std::string& name, const std::string& help,
                             const prometheus::Labels& labels = {});
prometheus::Gauge& Gauge(const std::string& name, const std::string& help,
                         const prometheus::Labels& labels = {});

// Every metric, in Prometheus's text format.
std::string MetricsPage();

}  // namespace deguv
