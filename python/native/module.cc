#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "python/native/binding.h"
#include "serving/policy_file.h"
#include "sim/tasks.h"

namespace deguv {

void Raise(const absl::Status& status) {
  if (status.ok()) return;
  const bool input = absl::IsInvalidArgument(status) || absl::IsFailedPrecondition(status) ||
                     absl::IsDataLoss(status);
  PyObject* type = input                              ? PyExc_ValueError
                   : absl::IsNotFound(status)         ? PyExc_FileNotFoundError
                   : absl::IsPermissionDenied(status) ? PyExc_PermissionError
                                                      : PyExc_RuntimeError;
  const std::string_view message = status.message();
  PyErr_SetObject(type,
                  nb::steal(PyUnicode_DecodeUTF8(message.data(), message.size(), "replace")).ptr());
  throw nb::python_error();
}

}  // namespace deguv

// NOLINTNEXTLINE(modernize-use-nullptr,performance-unnecessary-value-param)
NB_MODULE(_native, module) {
  using namespace deguv;
  module.attr("VERSION") = DEGUV_VERSION;
  module.def("tasks", [] {
    std::vector<std::pair<std::string, std::vector<std::string>>> tasks;
    for (const TaskInfo& task : Tasks()) tasks.emplace_back(task.name, task.AllModes());
    return tasks;
  });
  module.def("read_policy", [](const std::string& path) {
    const PolicyFile file = OrRaise(ReadPolicyFile(path));
    return std::tuple(ToJson(file.card), file.config,
                      nb::bytes(file.task_files.data(), file.task_files.size()));
  });
  BindWorlds(module);
  BindReplay(module);
}
