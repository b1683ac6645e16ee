// LibTorch's operations in ONNX's.
#pragma once

#include "absl/status/status.h"
#include "export/builder.h"
#include "export/trace.h"

namespace deguv {

// Adds the calls' nodes, and binds their results. Every shape is fixed at what it was in the trace.
absl::Status Translate(const std::vector<Call>& calls, GraphBuilder& graph);

}  // namespace deguv
