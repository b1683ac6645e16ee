// Recording the LibTorch operations that some code calls.
#pragma once

#include <functional>

#include "ops/torch.h"

namespace deguv {

struct Call {
  std::string name;  // Without "aten::", or the underscore of an operation in place.
  std::vector<c10::IValue> arguments;
  std::vector<Tensor> results;
};

// Those that depend on the inputs, in order, and without the ones that they call in turn. Any other
// tensor among their arguments is a constant.
std::vector<Call> Trace(const std::vector<Tensor>& inputs, const std::function<void()>& code);

}  // namespace deguv
