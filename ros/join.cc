#include "ros/join.h"

#include <dlfcn.h>

#include "absl/strings/match.h"
#include "common/status.h"

namespace deguv::ros {
namespace {

absl::StatusOr<decltype(&DeguvJoinGraph)> LoadEntry() {
  if (void* library = dlopen("libdeguv_dds.so", RTLD_NOW | RTLD_LOCAL))
    return reinterpret_cast<decltype(&DeguvJoinGraph)>(dlsym(library, "DeguvJoinGraph"));
  const std::string reason = dlerror();
  if (!absl::StartsWith(reason, "libdeguv_dds.so"))
    return Refused("Cyclone DDS is missing (", reason,
                   "); install it with `apt install cyclonedds-dev`");
  return Refused(
      "this deguv was built without Cyclone DDS; run `apt install cyclonedds-dev "
      "cyclonedds-tools`, "
      "and then ./run again");
}

}  // namespace

absl::Status CheckDds() { return LoadEntry().status(); }

absl::StatusOr<std::unique_ptr<Graph>> Join(const Topics& topics) {
  ASSIGN_OR_RETURN(const auto join, LoadEntry());
  return std::unique_ptr<Graph>(join(topics));
}

}  // namespace deguv::ros
