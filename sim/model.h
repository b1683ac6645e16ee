// Owning MuJoCo's objects, and compiling each scene only once.
#pragma once

#include <mujoco/mujoco.h>

#include <Eigen/Geometry>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/files.h"

namespace deguv {

struct FreeMujoco {
  void operator()(mjSpec* spec) const { mj_deleteSpec(spec); }
  void operator()(mjModel* model) const { mj_deleteModel(model); }
  void operator()(mjData* data) const { mj_deleteData(data); }
};
using Spec = std::unique_ptr<mjSpec, FreeMujoco>;
using Model = std::unique_ptr<mjModel, FreeMujoco>;
using Data = std::unique_ptr<mjData, FreeMujoco>;

// Views of row `index` of MuJoCo's arrays.
inline Eigen::Map<const Eigen::Vector3d> VectorAt(const mjtNum* array, ptrdiff_t index) {
  return Eigen::Map<const Eigen::Vector3d>(array + 3 * index);
}
inline Eigen::Map<const Eigen::Vector3f> VectorAt(const float* array, ptrdiff_t index) {
  return Eigen::Map<const Eigen::Vector3f>(array + 3 * index);
}
inline auto RotationAt(const mjtNum* array, ptrdiff_t index) {
  return Eigen::Map<const Eigen::Matrix<double, 3, 3, Eigen::RowMajor>>(array + 9 * index);
}

// Where the asset packages are unpacked: $DEGUV_ASSETS, or where set-up put them.
Path AssetsFolder();

// The id of something that the scene's own code knows to be there.
int IdOf(const mjModel& model, mjtObj type, const std::string& name);

// A scene, twice over. Both have the same bodies, cameras and lights.
struct SceneModels {
  Model visual;   // Whole.
  Model physics;  // Without what is only drawn: small enough to copy, and quicker to step.
};

using Composer = absl::StatusOr<Spec> (*)();

// Reads the compiled scene from the cache beside the assets, or composes and compiles it.
absl::StatusOr<SceneModels> LoadScene(const std::string& name, Composer compose);

}  // namespace deguv
