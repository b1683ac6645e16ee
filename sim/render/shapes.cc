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
  Eigen::Vector2f coordinates;
};

// A point of an outline in the x-z plane.
struct Ring {
  Vector3f position, normal;
  float t;               // The texture's second coordinate; the first goes round.
  float lid_radius = 0;  // If not 0, the texture lies flat on a lid of this size instead.
};

void AddQuad(const std::array<Corner, 4>& corners, Shape& shape) {
  const auto first = static_cast<uint32_t>(shape.vertices.size());
  for (const Corner& corner : corners) shape.vertices.push_back(corner.position);
  for (const uint32_t i : {1, 2}) {
    shape.triangles.push_back({first, first + i, first + i + 1});
    shape.normals.emplace_back() << corners[0].normal, corners[i].normal, corners[i + 1].normal;
    shape.coordinates.emplace_back() << corners[0].coordinates, corners[i].coordinates,
        corners[i + 1].coordinates;
  }
}

// One side of a box.
void AddSide(const Vector3f& half, int axis, float sign, Shape& shape) {
  const Vector3f normal = sign * Vector3f::Unit(axis);
  const Vector3f u = sign * Vector3f::Unit((axis + 1) % 3);
  const Vector3f v = Vector3f::Unit((axis + 2) % 3);
  const auto corner = [&](float a, float b) {
    const Vector3f unit = normal + a * u + b * v;
    return Corner{unit.cwiseProduct(half),
                  normal,
                  {(1 + unit[axis == 0 ? 1 : 0]) / 2, (1 - unit[axis == 2 ? 1 : 2]) / 2}};
  };
  AddQuad({corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)}, shape);
}

// Turns the outline about z, and stretches the result.
Shape Lathe(const std::vector<Ring>& outline, const Vector3f& stretch = Vector3f::Ones()) {
  const auto corner = [&](const Ring& ring, int slice) {
    const Eigen::AngleAxisf turn(2 * kPi * static_cast<float>(slice % kSlices) / kSlices,
                                 Vector3f::UnitZ());
    const Vector3f position = turn * ring.position;
    Eigen::Vector2f coordinates(static_cast<float>(slice) / kSlices, ring.t);
    if (ring.lid_radius > 0) coordinates = (position.head<2>().array() / ring.lid_radius + 1) / 2;
    return Corner{position.cwiseProduct(stretch),
                  (turn * ring.normal).cwiseQuotient(stretch).normalized(), coordinates};
  };
  Shape shape;
  for (size_t i = 0; i + 1 < outline.size(); ++i) {
    const Ring& low = outline[i];
    const Ring& high = outline[i + 1];
    for (int j = 0; j < kSlices && low.position != high.position; ++j)
      AddQuad({corner(low, j), corner(low, j + 1), corner(high, j + 1), corner(high, j)}, shape);
  }
  return shape;
}

// A sphere's texture runs from pole to pole. A capsule has one on each end, and one between.
std::vector<Ring> CapsuleOutline(float radius, float half_length) {
  std::vector<Ring> outline;
  const auto add = [&](float end, float latitude, float t) {  // The poles are at -1 and 1.
    const Vector3f normal(std::cos(latitude * kPi / 2), 0, std::sin(latitude * kPi / 2));
    outline.push_back({radius * normal + Vector3f(0, 0, end * half_length), normal,
                       half_length > 0 ? t : (1 - latitude) / 2});
  };
  constexpr float kStack = 1.0F / kQuarterStacks;
  for (int i = kQuarterStacks; i >= 0; --i) add(-1, -i * kStack, i * kStack);
  add(-1, 0, 1);
  add(1, 0, 0);
  for (int i = 0; i <= kQuarterStacks; ++i) add(1, i * kStack, i * kStack);
  return outline;
}

std::vector<Ring> CylinderOutline(float radius, float half_length) {
  const Vector3f out = Vector3f::UnitX();
  const Vector3f up = Vector3f::UnitZ();
  const Vector3f rim = radius * out;
  const Vector3f top = half_length * up;
  return {{-top, -up, 0, radius}, {rim - top, -up, 0, radius}, {rim - top, out, 1},
          {rim + top, out, 0},    {rim + top, up, 0, radius},  {top, up, 0, radius}};
}

}  // namespace

Shape MeshShape(const mjModel& model, int mesh) {
  Shape shape{.mesh = true};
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

Shape PrimitiveShape(int type, const Vector3f& size) {
  Shape shape;
  switch (type) {
    case mjGEOM_PLANE:
      AddSide({size.x() > 0 ? size.x() : kEndlessPlane, size.y() > 0 ? size.y() : kEndlessPlane, 0},
              2, 1, shape);
      return shape;
    case mjGEOM_BOX:
      for (int side = 0; side < 6; ++side) AddSide(size, side / 2, side % 2 == 0 ? 1 : -1, shape);
      return shape;
    case mjGEOM_SPHERE:
      return Lathe(CapsuleOutline(size[0], 0));
    case mjGEOM_ELLIPSOID:
      return Lathe(CapsuleOutline(1, 0), size);
    case mjGEOM_CAPSULE:
      return Lathe(CapsuleOutline(size[0], size[1]));
    case mjGEOM_CYLINDER:
      return Lathe(CylinderOutline(size[0], size[1]));
    default:
      return shape;
  }
}

}  // namespace deguv
