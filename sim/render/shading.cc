#include "sim/render/shading.h"

#include <algorithm>

namespace deguv {
namespace {

constexpr float kClearance = 1e-3;  // Metres. Keeps a ray from meeting the surface that it leaves.
constexpr float kFarAway = 1e3;
constexpr float kShininessScale = 128;
constexpr float kGlowInTheDark = 0.3;  // If the scene has no light at all.

// Up to kLanes surfaces, side by side.
struct Patch {
  Vectors position, normal, to_eye, colour;
  Lanes specular, shininess, emission;
};

Lanes Dot(const Vectors& a, const Vectors& b) {
  return a.col(0) * b.col(0) + a.col(1) * b.col(1) + a.col(2) * b.col(2);
}

Vectors Unit(const Vectors& vectors) {
  return vectors.colwise() * Lanes((Dot(vectors, vectors) + 1e-12F).rsqrt());
}

Vectors Each(const Eigen::Vector3f& vector) {
  Vectors vectors;
  for (int axis = 0; axis < 3; ++axis) vectors.col(axis) = vector[axis];
  return vectors;
}

// 1 where positive, and otherwise 0. Unlike a comparison, it is vectorised.
Lanes Step(const Lanes& values) { return (values * 1e30F).max(0).min(1); }

Lanes Power(const Lanes& base, const Lanes& exponent) {
  // base^exponent < e^(exponent (base - 1)), so most highlights are known to be too faint to see.
  if ((exponent * (1 - base)).minCoeff() > 7) return Lanes::Zero();
  return (exponent * base.max(1e-6F).log()).max(-20).exp();
}

// What the patch sends to the eye from one light.
Vectors Shine(const Light& light, const Patch& patch, const Stage* occluders) {
  Packet to_light;
  to_light.directions = Each(-light.direction);
  Lanes distance = Lanes::Constant(kFarAway);
  Lanes strength = Lanes::Ones();
  if (!light.directional) {
    const Vectors offset = Each(light.position) - patch.position;
    distance = Dot(offset, offset).sqrt().max(1e-6F);
    const Vectors towards = offset.colwise() * Lanes(distance.inverse());
    const Lanes on_axis = Dot(towards, to_light.directions);
    if (on_axis.maxCoeff() < light.cutoff_cosine) return Vectors::Zero();
    to_light.directions = towards;
    const Eigen::Vector3f& fading = light.attenuation;
    strength = Step(on_axis - light.cutoff_cosine) *
               Power(on_axis, Lanes::Constant(light.exponent)) /
               (fading[0] + distance * (fading[1] + distance * fading[2]));
  }
  const Lanes facing = Dot(patch.normal, to_light.directions).max(0);
  if (occluders != nullptr) {
    to_light.origins = patch.position + kClearance * patch.normal;
    to_light.far = distance * Step(facing * strength);
    strength *= occluders->Unshadowed(to_light);
  }
  const Lanes mirroring = Dot(patch.normal, Unit(to_light.directions + patch.to_eye));
  const Lanes gloss = Step(facing) * patch.specular * Power(mirroring, patch.shininess);
  Vectors sent;
  for (int c = 0; c < 3; ++c) {
    sent.col(c) = strength * ((light.ambient[c] + facing * light.diffuse[c]) * patch.colour.col(c) +
                              gloss * light.specular[c]);
  }
  return sent;
}

// Calls `work` with the wanted surfaces, kLanes at a time. The last of a short batch is repeated.
template <typename Wanted, typename Work>
void InBatches(std::span<Surface> surfaces, const Wanted& wanted, const Work& work) {
  std::array<Surface*, kLanes> batch{};
  int count = 0;
  for (Surface& surface : surfaces) {
    if (!wanted(surface)) continue;
    batch[count++] = &surface;
    if (count == kLanes) work(batch, std::exchange(count, 0));
  }
  if (count == 0) return;
  std::fill(batch.begin() + count, batch.end(), batch[count - 1]);
  work(batch, count);
}

}  // namespace

void Illuminate(const Lighting& lighting, std::span<Surface> surfaces) {
  const Look& look = lighting.look;
  const auto needs_light = [&](Surface& surface) {
    surface.colour = surface.texel;
    return surface.id >= 0 && look.materials[surface.id].see_through < 1;
  };
  InBatches(surfaces, needs_light, [&](const auto& batch, int count) {
    Patch patch;
    for (int i = 0; i < kLanes; ++i) {
      const Material& material = look.materials[batch[i]->id];
      patch.position.row(i) = batch[i]->position;
      patch.normal.row(i) = batch[i]->normal;
      patch.to_eye.row(i) = batch[i]->ray;
      patch.colour.row(i) = material.colour;
      patch.specular[i] = material.specular;
      patch.shininess[i] = material.shininess * kShininessScale;
      patch.emission[i] = material.emission;
    }
    patch.to_eye = -Unit(patch.to_eye);
    patch.colour *= lighting.dimming;
    // OpenGL draws each light that casts shadows in a pass of its own, which saturates apart.
    Vectors together =
        patch.colour.colwise() * Lanes(patch.emission + (look.lights.empty() ? kGlowInTheDark : 0));
    Vectors apart = Vectors::Zero();
    for (const Light& light : look.lights) {
      if (light.casts_shadows && lighting.occluders != nullptr) {
        apart += Shine(light, patch, lighting.occluders).min(1);
      } else {
        together += Shine(light, patch, nullptr);
      }
    }
    const Vectors total = together.min(1) + apart;
    for (int i = 0; i < count; ++i) batch[i]->colour = batch[i]->texel * total.row(i).transpose();
  });
}

void AddReflections(const Stage& stage, const Look& look, const Mirror& mirror, float pixel_width,
                    std::span<Surface> surfaces) {
  const auto& [id, normal, shows] = mirror;
  std::vector<Surface> images;
  std::vector<Surface*> shown_in;
  const auto mirrors = [&](const Surface& surface) {
    return surface.id == id && surface.normal.dot(normal) > 0.99F;
  };
  InBatches(surfaces, mirrors, [&](const auto& batch, int count) {
    Packet packet;
    for (int i = 0; i < kLanes; ++i) {
      packet.origins.row(i) = batch[i]->position;
      packet.directions.row(i) = batch[i]->ray;
    }
    const Vectors normals = Each(normal);
    packet.origins += kClearance * normals;
    packet.directions -= normals.colwise() * Lanes(2 * Dot(packet.directions, normals));
    packet.far = kFarAway;
    stage.Cast(shows, /*cull=*/false, packet);
    for (int i = 0; i < count; ++i) {
      if (packet.ids[i] < 0) continue;  // The sky is not mirrored.
      Examine(stage, look, packet, i, pixel_width, 0,
              images.emplace_back(packet, i, batch[i]->pixel));
      shown_in.push_back(batch[i]);
    }
  });
  Illuminate({.look = look, .dimming = look.materials[id].reflectance}, images);
  for (size_t i = 0; i < images.size(); ++i)
    shown_in[i]->colour += look.materials[images[i].id].opacity * images[i].colour;
}

}  // namespace deguv
