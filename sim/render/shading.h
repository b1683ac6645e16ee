// From a ray's hit to a colour, as MuJoCo's OpenGL renderer computes it.
#pragma once

#include <span>

#include "sim/render/geometry.h"
#include "sim/render/look.h"

namespace deguv {

// What one pixel sees of one geom. Only `colour` depends on the lights.
struct Surface {
  int geom = -1;  // -1 for the sky.
  int pixel = 0;
  Eigen::Vector3f position, normal, to_eye;
  Colour texel = Colour::Ones();
  Colour colour = Colour::Zero();
};

struct Hit {
  const DrawnGeom& geom;
  uint32_t triangle;
  Eigen::Vector3f weights;  // Of its corners.
};

// `footprint` is the pixel's width on the surface, in metres.
Colour TexelAt(const Hit& hit, const Material& material, float footprint);

// Colours the surfaces that lie on geoms. `occluders` is used only if a light casts shadows.
void Illuminate(const std::vector<Material>& materials, std::span<const Light> lights,
                RTCScene occluders, std::span<Surface> surfaces);

}  // namespace deguv
