#include "sim/render/shapes.h"

#include <cmath>
#include <numbers>

#include "sim/model.h"

namespace deguv {
namespace {

using Eigen::Vector3f;

constexpr int kSlices = 28;
constexpr int kQuarterStacks = 8;
constexpr float kPi = std::numbers::pi_v<float>;
constexpr float kEndlessPlane = 100;  // Metres; a size of zero means no end.
constexpr float kCreaseCosine = 0.8;  // MuJoCo shades a sharper corner flat.

struct Corner {
  Vector3f position, normal;
};

void AddQuad(const std::array<Corner, 4>& corners, Shape& shape) {
  const auto first = static_cast<uint32_t>(shape.vertices.size());
  for (const Corner& corner : corners) shape.vertices.push_back(corner.position);
  for (const uint32_t i : {1, 2}) {
    shape.triangles.push_back({first, first + i, first + i + 1});
    shape.normals.emplace_back() << corners[0].normal, corners[i].normal, corners[i + 1].normal;
  }
}

// One side of a box.
void AddSide(const Vector3f& half, int axis, float sign, Shape& shape) {
  const Vector3f normal = sign * Vector3f::Unit(axis);
  const Vector3f u = sign * Vector3f::Unit((axis + 1) % 3);
  const Vector3f v = Vector3f::Unit((axis + 2) % 3);
  const auto corner = [&](float a, float b) {
    return Corner{(normal + a * u + b * v).cwiseProduct(half), normal};
  };
  AddQuad({corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)}, shape);
}

// Turns a profile in the x-z plane about z, and stretches the result.
Shape Lathe(const std::vector<Corner>& profile, const Vector3f& stretch = Vector3f::Ones()) {
  const auto corner = [&](size_t point, int slice) {
    const Eigen::AngleAxisf turn(2 * kPi * static_cast<float>(slice % kSlices) / kSlices,
                                 Vector3f::UnitZ());
    return Corner{(turn * profile[point].position).cwiseProduct(stretch),
                  (turn * profile[point].normal).cwiseQuotient(stretch).normalized()};
  };
  Shape shape;
  for (size_t i = 0; i + 1 < profile.size(); ++i) {
    for (int j = 0; j < kSlices; ++j) {
      AddQuad({corner(i, j), corner(i, j + 1), corner(i + 1, j + 1), corner(i + 1, j)}, shape);
    }
  }
  return shape;
}

std::vector<Corner> CapsuleProfile(float radius, float half_length) {
  std::vector<Corner> profile;
  for (const int end : {-1, 1}) {
    for (int stack = 0; stack <= kQuarterStacks; ++stack) {
      const float angle =
          kPi / 2 * (static_cast<float>(stack) / kQuarterStacks - (end < 0 ? 1.0F : 0.0F));
      const Vector3f normal(std::cos(angle), 0, std::sin(angle));
      profile.push_back(
          {radius * normal + Vector3f(0, 0, static_cast<float>(end) * half_length), normal});
    }
  }
  return profile;
}

std::vector<Corner> CylinderProfile(float radius, float half_length) {
  const Vector3f out = Vector3f::UnitX();
  const Vector3f up = Vector3f::UnitZ();
  const Vector3f rim = radius * out;
  const Vector3f top = half_length * up;
  return {{-top, -up},      {rim - top, -up}, {rim - top, out},
          {rim + top, out}, {rim + top, up},  {top, up}};
}

Shape MeshShape(const mjModel& model, int mesh) {
  Shape shape;
  for (int i = 0; i < model.mesh_vertnum[mesh]; ++i) {
    shape.vertices.emplace_back(VectorAt(model.mesh_vert, model.mesh_vertadr[mesh] + i));
  }
  for (ptrdiff_t i = 0; i < model.mesh_facenum[mesh]; ++i) {
    const ptrdiff_t face = 3 * (model.mesh_faceadr[mesh] + i);
    auto& triangle = shape.triangles.emplace_back();
    std::copy_n(model.mesh_face + face, 3, triangle.begin());
    const Vector3f& origin = shape.vertices[triangle[0]];
    const Vector3f flat = (shape.vertices[triangle[1]] - origin)
                              .cross(shape.vertices[triangle[2]] - origin)
                              .normalized();
    Eigen::Matrix3f& normals = shape.normals.emplace_back();
    for (int c = 0; c < 3; ++c) {
      const Vector3f smooth =
          VectorAt(model.mesh_normal, model.mesh_normaladr[mesh] + model.mesh_facenormal[face + c]);
      normals.col(c) = smooth.dot(flat) < kCreaseCosine ? flat : smooth;
    }
    if (const ptrdiff_t first = model.mesh_texcoordadr[mesh]; first >= 0) {
      auto& coordinates = shape.coordinates.emplace_back();
      for (int c = 0; c < 3; ++c) {
        coordinates.col(c) =
            Eigen::Vector2f(model.mesh_texcoord + 2 * (first + model.mesh_facetexcoord[face + c]));
      }
    }
  }
  return shape;
}

}  // namespace

Shape ShapeOf(const mjModel& model, int geom) {
  const Vector3f size = VectorAt(model.geom_size, geom).cast<float>();
  Shape shape;
  switch (model.geom_type[geom]) {
    case mjGEOM_PLANE:
      AddSide({size.x() > 0 ? size.x() : kEndlessPlane, size.y() > 0 ? size.y() : kEndlessPlane, 0},
              2, 1, shape);
      return shape;
    case mjGEOM_BOX:
      for (int side = 0; side < 6; ++side) AddSide(size, side / 2, side % 2 == 0 ? 1 : -1, shape);
      return shape;
    case mjGEOM_SPHERE:
      return Lathe(CapsuleProfile(size[0], 0));
    case mjGEOM_ELLIPSOID:
      return Lathe(CapsuleProfile(1, 0), size);
    case mjGEOM_CAPSULE:
      return Lathe(CapsuleProfile(size[0], size[1]));
    case mjGEOM_CYLINDER:
      return Lathe(CylinderProfile(size[0], size[1]));
    case mjGEOM_MESH:
      return MeshShape(model, model.geom_dataid[geom]);
    default:
      return shape;
  }
}

}  // namespace deguv
