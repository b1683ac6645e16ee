// Putting scenes together from MJCF.
#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "common/files.h"
#include "sim/model.h"

namespace deguv {

using Composer = std::function<absl::StatusOr<Spec>()>;

// Where the asset packages are unpacked: $DEGUV_ASSETS, or where set-up put them.
Path AssetsFolder();

// Files come from `files` if given, and otherwise from the disk.
absl::StatusOr<Spec> ParseMjcf(const Path& path, const mjVFS* files = nullptr);

// Hangs a body, or a whole model, on the scene's site or body of that name.
absl::Status Attach(mjSpec& scene, const std::string& parent, const mjsElement* child,
                    const std::string& prefix);

void ForEach(const mjSpec& spec, mjtObj type, const std::function<void(mjsElement*)>& visit);

// A scene, twice over. Both have the same bodies, sites, cameras and lights.
struct SceneModels {
  Model visual;   // Whole.
  Model physics;  // Without what is only drawn: small enough to copy, and quicker to step.
};

absl::StatusOr<SceneModels> Compile(const Composer& compose, const mjVFS* files = nullptr);

// The same, but kept under `name` in a cache beside the assets.
absl::StatusOr<SceneModels> CompileOnce(const std::string& name, const Composer& compose);

}  // namespace deguv
