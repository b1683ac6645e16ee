// What a ray finds where it ends.
#pragma once

#include "sim/render/stage.h"

namespace deguv {

// What one pixel sees of one part. Only `colour` depends on the lights.
struct Surface {
  int id = -1;  // -1 for the sky.
  int pixel = 0;
  Eigen::Vector3f position = Eigen::Vector3f::Zero();
  Eigen::Vector3f normal = Eigen::Vector3f::UnitZ();
  Eigen::Vector3f ray;  // Its direction, of any length.
  Colour texel = Colour::Ones();
  Colour colour = Colour::Zero();
};

// `pixel_width` is at a distance of 1; textures are averaged over it.
Surface SurfaceAt(const Stage& stage, const Look& look, const Packet& packet, int lane,
                  float pixel_width);

Colour SkyAt(const Look& look, const Eigen::Vector3f& ray, float pixel_width);

}  // namespace deguv
