// What the parts of the module deguv._native share. python/deguv/_native.pyi is its interface.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <vector>

#include "absl/status/statusor.h"

namespace deguv {

namespace nb = nanobind;

// Faults of the input are ValueError, files that cannot be opened OSError, and the rest
// RuntimeError.
void Raise(const absl::Status& status);

template <typename T>
T OrRaise(absl::StatusOr<T> result) {
  Raise(result.status());
  return *std::move(result);
}

// A NumPy array that takes the values over.
template <typename T, typename Shown = T>
nb::object ToArray(std::vector<T> values, const std::vector<size_t>& shape) {
  values.reserve(1);  // NumPy wants an address even for no values.
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* held) noexcept { delete static_cast<std::vector<T>*>(held); });
  return nb::ndarray<nb::numpy, Shown>(reinterpret_cast<Shown*>(kept->data()), shape.size(),
                                       shape.data(), owner)
      .cast();
}

void BindWorlds(nb::module_& module);
void BindReplay(nb::module_& module);

}  // namespace deguv
