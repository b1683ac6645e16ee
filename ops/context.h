// Carries a plain C++ value from an operation's forward pass to its backward pass.
#pragma once

#include "ops/torch.h"

namespace deguv {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

template <typename T>
struct Remembered : torch::CustomClassHolder {
  explicit Remembered(T held) : value(std::move(held)) {}
  T value;
};

template <typename T>
void Remember(AutogradContext& context, T value) {
  context.saved_data["value"] =
      c10::IValue::make_capsule(c10::make_intrusive<Remembered<T>>(std::move(value)));
}

template <typename T>
T& Recall(AutogradContext& context) {
  return static_cast<Remembered<T>&>(*context.saved_data["value"].toCapsule()).value;
}

}  // namespace deguv
