#include "sim/render/shading.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace deguv {
namespace {

using Eigen::Vector3f;

constexpr size_t kPacket = 16;
constexpr float kShadowOffset = 1e-3;  // Metres. Keeps a surface from shadowing itself.
constexpr float kFarAway = 1e3;
constexpr float kShininessScale = 128;

float Power(float base, float exponent) {
  if (exponent == 0) return 1;
  // base^exponent < e^(exponent (base - 1)), so most highlights are known to be too faint to see.
  return exponent * (1 - base) > 7 ? 0 : std::pow(base, exponent);
}

// Adds the light's ambient part to each surface, and the rest unless it lies in shadow.
void AddLight(const std::vector<Material>& materials, const Light& light, RTCScene occluders,
              std::span<Surface> packet) {
  std::array<Colour, kPacket> direct;
  alignas(64) std::array<int, kPacket> lit{};
  RTCRay16 rays;
  for (size_t i = 0; i < packet.size(); ++i) {
    Surface& surface = packet[i];
    if (surface.geom < 0 || materials[surface.geom].shows_background) continue;
    const Material& material = materials[surface.geom];
    Vector3f to_light = -light.direction;
    float distance = kFarAway;
    float strength = 1;
    if (!light.directional) {
      distance = (light.position - surface.position).norm();
      to_light = (light.position - surface.position) / distance;
      const float on_axis = -to_light.dot(light.direction);
      if (on_axis < light.cutoff_cosine) continue;
      strength = Power(on_axis, light.exponent) /
                 light.attenuation.dot(Vector3f(1, distance, distance * distance));
    }
    surface.colour += strength * light.ambient.array() * material.colour.array();
    const float facing = surface.normal.dot(to_light);
    if (facing <= 0) continue;
    const float mirroring =
        std::max(0.0F, surface.normal.dot((to_light + surface.to_eye).normalized()));
    const float gloss = material.specular * Power(mirroring, kShininessScale * material.shininess);
    direct[i] = strength * (facing * light.diffuse.array() * material.colour.array() +
                            gloss * light.specular.array());
    lit[i] = -1;
    if (!light.casts_shadows) continue;
    const Vector3f origin = surface.position + kShadowOffset * surface.normal;
    rays.org_x[i] = origin.x();
    rays.org_y[i] = origin.y();
    rays.org_z[i] = origin.z();
    rays.dir_x[i] = to_light.x();
    rays.dir_y[i] = to_light.y();
    rays.dir_z[i] = to_light.z();
    rays.tnear[i] = rays.time[i] = 0;
    rays.tfar[i] = distance;
    rays.mask[i] = ~0U;
    rays.flags[i] = 0;
  }
  if (light.casts_shadows) {
    RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    rtcOccluded16(lit.data(), occluders, &rays, &arguments);
  }
  for (size_t i = 0; i < packet.size(); ++i) {
    if (lit[i] != 0 && (!light.casts_shadows || rays.tfar[i] >= 0)) packet[i].colour += direct[i];
  }
}

}  // namespace

Colour TexelAt(const Hit& hit, const Material& material, float footprint) {
  const Shape& shape = hit.geom.shape;
  Eigen::Matrix3f corners;
  for (int c = 0; c < 3; ++c) corners.col(c) = shape.vertices[shape.triangles[hit.triangle][c]];

  if (!shape.coordinates.empty()) {
    const auto& coordinates = shape.coordinates[hit.triangle];
    const Eigen::Vector2f at = coordinates * hit.weights;
    const float per_metre = (coordinates.col(1) - coordinates.col(0)).norm() /
                            std::max((corners.col(1) - corners.col(0)).norm(), 1e-9F);
    return material.texture->Flat(at.x(), at.y(), footprint * per_metre);
  }
  Vector3f scale = Vector3f::Ones();
  if (!material.repeats_per_metre) scale = hit.geom.half_size.cwiseInverse();
  const Vector3f at = (corners * hit.weights).cwiseProduct(scale);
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

void Illuminate(const std::vector<Material>& materials, std::span<const Light> lights,
                RTCScene occluders, std::span<Surface> surfaces) {
  for (size_t first = 0; first < surfaces.size(); first += kPacket) {
    const auto packet = surfaces.subspan(first, std::min(kPacket, surfaces.size() - first));
    for (Surface& surface : packet) {
      surface.colour.setOnes();
      if (surface.geom < 0) continue;
      const Material& material = materials[surface.geom];
      surface.colour = material.emission * material.colour.array();
    }
    for (const Light& light : lights) AddLight(materials, light, occluders, packet);
    for (Surface& surface : packet) surface.colour = surface.colour.min(1) * surface.texel;
  }
}

}  // namespace deguv
