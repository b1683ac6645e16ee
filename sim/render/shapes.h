// Geoms as triangles.
#pragma once

#include <mujoco/mujoco.h>

#include <Eigen/Core>
#include <array>
#include <vector>

namespace deguv {

// In the geom's own frame.
struct Shape {
  std::vector<Eigen::Vector3f> vertices;
  std::vector<std::array<uint32_t, 3>> triangles;
  std::vector<Eigen::Matrix3f> normals;                 // Per triangle: a column for each corner.
  std::vector<Eigen::Matrix<float, 2, 3>> coordinates;  // Likewise, for textures; may be empty.
  bool mesh = false;
};

// A plane, box, sphere, ellipsoid, capsule or cylinder, with MuJoCo's texture coordinates.
Shape PrimitiveShape(int type, const Eigen::Vector3f& size);
Shape MeshShape(const mjModel& model, int mesh);

}  // namespace deguv
