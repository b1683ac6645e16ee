// Stands in for ONNX Runtime in the GPU bundle.

#include "common/status.h"
#include "serving/session.h"

namespace deguv {

// NOLINTNEXTLINE(performance-unnecessary-value-param)
absl::StatusOr<std::unique_ptr<Session>> Session::Open(onnx::Graph /*graph*/) {
  return Refused("the GPU bundle has no ONNX Runtime; copy the run to a machine with all of deguv");
}

}  // namespace deguv
