#include "sim/render/surface.h"

#include <algorithm>
#include <cmath>

namespace deguv {
namespace {

using Eigen::Array2f;
using Eigen::Vector3f;

constexpr float kLeastFacing = 0.05;  // Bounds the blur of a texture seen edge-on.

const DrawnPart& PartAt(const Stage& stage, const Packet::Hit& hit) {
  return stage.instances()[hit.instance].body->parts[hit.part];
}

Vector3f WeightsOf(const Packet::Hit& hit) { return {1 - hit.u - hit.v, hit.u, hit.v}; }

// Not of unit length.
Vector3f NormalAt(const Stage& stage, const Packet::Hit& hit) {
  const DrawnPart& part = PartAt(stage, hit);
  return stage.instances()[hit.instance].normal_turn *
         (part.rotation * (part.shape.normals[hit.triangle] * WeightsOf(hit)));
}

// In these, `footprint` is the pixel's width on the surface, in metres.

Colour PlaneTexel(const Stage::Plane& plane, const Material& material, const Vector3f& position,
                  float footprint) {
  const Vector3f from_centre = position - plane.pose.translation();
  const Array2f at(from_centre.dot(plane.pose.linear().col(0)),
                   -from_centre.dot(plane.pose.linear().col(1)));
  const Array2f half = plane.part->size.head<2>();
  const bool finite = half.minCoeff() > 0;
  Array2f rate = material.repeats / 2;
  if (finite && !material.repeats_per_metre) rate /= half;
  const Array2f st = finite && !material.projected ? Array2f(rate * (at + half)) : rate * at - 0.5F;
  return material.texture->Flat(st.x(), st.y(), footprint * rate.maxCoeff());
}

Colour PartTexel(const DrawnPart& part, uint32_t triangle, const Vector3f& weights,
                 const Material& material, float footprint) {
  const Shape& shape = part.shape;
  Eigen::Matrix3f corners;
  for (int c = 0; c < 3; ++c) corners.col(c) = shape.vertices[shape.triangles[triangle][c]];

  if (!shape.coordinates.empty() && (shape.mesh || !(material.cube_mapped || material.projected))) {
    Eigen::Vector2f repeats = material.repeats;
    if (material.repeats_per_metre) repeats = repeats.cwiseProduct(part.half_size.head<2>());
    const Eigen::Matrix<float, 2, 3> coordinates =
        repeats.asDiagonal() * shape.coordinates[triangle];
    const Eigen::Vector2f at = coordinates * weights;
    const float per_metre = (coordinates.col(2) - coordinates.col(0)).norm() /
                            std::max((corners.col(2) - corners.col(0)).norm(), 1e-9F);
    return material.texture->Flat(at.x(), at.y(), footprint * per_metre);
  }
  Vector3f scale = Vector3f::Ones();
  if (!material.repeats_per_metre) scale = part.half_size.cwiseInverse();
  const Vector3f at = (corners * weights).cwiseProduct(scale);
  if (material.cube_mapped) {
    int across = 0;  // The face's own axis does not stretch the texture.
    at.cwiseAbs().maxCoeff(&across);
    scale[across] = 0;
    return material.texture->Cube(at, footprint * scale.maxCoeff());
  }
  const Eigen::Vector2f rate = material.repeats / 2;
  return material.texture->Flat(rate.x() * at.x() - 0.5F, -rate.y() * at.y() - 0.5F,
                                footprint * rate.cwiseProduct(scale.head<2>()).maxCoeff());
}

}  // namespace

Colour SkyAt(const Look& look, const Vector3f& ray, float pixel_width) {
  if (!look.sky) return Colour::Zero();
  // The sky box has y up.
  return look.sky->Cube({ray.x(), ray.z(), -ray.y()}, pixel_width) * look.sky_tint.array();
}

void Examine(const Stage& stage, const Look& look, const Packet& packet, int lane,
             float pixel_width, int end_lane, Surface& surface) {
  const float distance = packet.far[lane];
  surface.position = Vector3f(packet.origins.row(lane)) + distance * surface.ray;
  const Material& material = look.materials[surface.id];
  const bool textured = material.texture && material.see_through < 1;
  // A slanted pixel covers an ellipse; this is the width of a square of its area.
  const auto footprint = [&] {
    const float facing = std::abs(surface.normal.dot(surface.ray)) / surface.ray.norm();
    return distance * pixel_width / std::sqrt(std::max(facing, kLeastFacing));
  };
  const Packet::Hit& hit = packet.hits[lane];
  if (hit.instance == Packet::kPlane) {
    const Stage::Plane& plane = stage.planes()[hit.part];
    surface.normal = plane.pose.linear().col(2);
    if (textured) surface.texel = PlaneTexel(plane, material, surface.position, footprint());
    return;
  }
  surface.normal = NormalAt(stage, hit);
  for (int other = lane + 1; other < end_lane; ++other) {
    if (packet.Alike(lane, other)) surface.normal += NormalAt(stage, packet.hits[other]);
  }
  surface.normal.normalize();
  if (textured)
    surface.texel =
        PartTexel(PartAt(stage, hit), hit.triangle, WeightsOf(hit), material, footprint());
}

}  // namespace deguv
