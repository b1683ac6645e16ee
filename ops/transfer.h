// Copies between the host and a GPU that hold up neither. They use pinned memory and a stream of
// their own, beside the one that computes.

#pragma once

#include <c10/core/Event.h>

#include <map>
#include <memory>
#include <string>

#include "ops/torch.h"

namespace deguv {

using NamedTensors = std::map<std::string, Tensor>;

// The values on the device, for work that is queued from now on. On the CPU, the tensor itself.
Tensor Upload(const Tensor& values, at::Device device);

// The values that some tensors will have once the work queued so far is done.
class Download {
 public:
  explicit Download(const NamedTensors& tensors);

  // Waits for them to reach the host. Any thread may call it.
  [[nodiscard]] const NamedTensors& Await() const;

 private:
  NamedTensors copies_;
  std::shared_ptr<c10::Event> arrived_;
};

// Makes `follower` wait for what `leader` has queued so far. The host does not wait.
void Follow(c10::Stream follower, c10::Stream leader);

}  // namespace deguv
