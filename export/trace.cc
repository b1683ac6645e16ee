#include "export/trace.h"

#include <ATen/record_function.h>

#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/strip.h"
#include "ops/tracing.h"

namespace deguv {
namespace {

struct Recorder {
  int depth = 0;
  bool wanted = false;  // Whether the outermost call in progress is the last of `calls`.
  std::set<const c10::TensorImpl*> traced;  // `calls` keeps them alive.
  std::vector<Call> calls;
};

thread_local Recorder* recorder = nullptr;  // LibTorch takes only plain functions.

std::vector<Tensor> TensorsIn(const auto& values) {
  std::vector<Tensor> tensors;
  for (const c10::IValue& value : values) {
    if (value.isTensor()) tensors.push_back(value.toTensor());
    if (value.isTensorList())
      std::ranges::copy(value.toTensorVector(), std::back_inserter(tensors));
  }
  return tensors;
}

bool IsTraced(const Tensor& tensor) {
  return recorder->traced.contains(tensor.unsafeGetTensorImpl());
}

std::unique_ptr<at::ObserverContext> Enter(const at::RecordFunction& function) {
  if (recorder->depth++ > 0) return nullptr;
  std::string_view name = absl::StripPrefix(function.name(), "aten::");
  const bool reads_only_shape = name.ends_with("_like") || name.starts_with("new_");
  recorder->wanted =
      !reads_only_shape && std::ranges::any_of(TensorsIn(function.inputs()), IsTraced);
  if (!recorder->wanted) return nullptr;
  const bool in_place = !name.ends_with("__") && absl::ConsumeSuffix(&name, "_");
  Call& call = recorder->calls.emplace_back(std::string(name));
  call.arguments.assign(function.inputs().begin(), function.inputs().end());
  if (c10::IValue& self = call.arguments[0]; in_place && !IsTraced(self.toTensor()))
    self = self.toTensor().clone();
  return nullptr;
}

void Leave(const at::RecordFunction& function, at::ObserverContext* /*context*/) {
  if (--recorder->depth > 0 || !recorder->wanted) return;
  std::vector<Tensor>& results = recorder->calls.back().results;
  results = TensorsIn(function.outputs());
  for (const Tensor& result : results) recorder->traced.insert(result.unsafeGetTensorImpl());
}

}  // namespace

std::vector<Call> Trace(const std::vector<Tensor>& inputs, const std::function<void()>& code) {
  Recorder own;
  recorder = &own;
  for (const Tensor& input : inputs) own.traced.insert(input.unsafeGetTensorImpl());
  const Tracing tracing;
  const at::CallbackHandle handle =
      at::addThreadLocalCallback(at::RecordFunctionCallback(Enter, Leave)
                                     .needsInputs(true)
                                     .needsOutputs(true)
                                     .scopes({at::RecordScope::FUNCTION}));
  const absl::Cleanup stop = [handle] {
    at::removeCallback(handle);
    recorder = nullptr;
  };
  code();
  return std::move(own.calls);
}

}  // namespace deguv
