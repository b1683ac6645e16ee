// A task file's `scene`, `attach`, `camera` and `looks`.
#pragma once

#include "sim/custom/files.h"
#include "sim/custom/names.h"
#include "sim/effects/wardrobe.h"
#include "sim/scene.h"

namespace deguv::custom {

struct Setting {
  std::shared_ptr<const Scene> scene;
  int camera;
  std::vector<Role> roles;
};

// Paths are from `folder`. Failures are the task's own, and leave the result empty.
Setting ReadSetting(const Field& task, const Path& folder, TaskFiles& files);

}  // namespace deguv::custom
