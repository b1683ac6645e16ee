// A graph in ONNX Runtime, on the calling thread.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "proto/onnx.pb.h"

namespace deguv {

// Thread-safe.
class Session {
 public:
  // The graph's inputs and outputs, by name. Each has exactly the bytes of its shape.
  using Buffers = std::map<std::string_view, std::span<std::byte>>;

  // Fails in the GPU bundle, which has no room for the runtime.
  static absl::StatusOr<std::unique_ptr<Session>> Open(onnx::Graph graph);
  virtual ~Session() = default;

  [[nodiscard]] virtual absl::Status Run(const Buffers& buffers) const = 0;
};

}  // namespace deguv
