// Owning MuJoCo's objects, and reading their arrays.
#pragma once

#include <mujoco/mujoco.h>

#include <Eigen/Geometry>
#include <memory>
#include <string>
#include <vector>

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

inline void Store(const Eigen::Vector3d& value, mjtNum* field) { std::ranges::copy(value, field); }
// Half the height of the view at a depth of 1, for a field of view in degrees.
inline double HalfField(double degrees) { return std::tan(degrees * mjPI / 360); }

// Whether a joint or a mocap body can move it.
inline bool Moves(const mjModel& model, int body) {
  return model.body_weldid[body] != 0 || model.body_mocapid[model.body_rootid[body]] >= 0;
}

// Writes the quaternion of a turn about z.
void StoreYaw(double yaw, mjtNum* field);

// The id of something that the scene's own code knows to be there.
int IdOf(const mjModel& model, mjtObj type, const std::string& name);
// Empty if it has none.
std::string NameOf(const mjModel& model, mjtObj type, int id);
// Where a joint's coordinates start in qpos.
int AddressOf(const mjModel& model, const std::string& joint);

// Consecutive geoms, such as those of a body and all that hangs from it.
struct Geoms {
  static Geoms One(int geom) { return {geom, geom + 1}; }
  static Geoms Below(const mjModel& model, int body);
  [[nodiscard]] bool Has(int geom) const { return geom >= first && geom < end; }

  int first = 0, end = 0;
};

bool Touch(const mjData& data, const Geoms& a, const Geoms& b);

}  // namespace deguv
