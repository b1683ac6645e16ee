// What a ray finds where it ends.
#pragma once

#include "sim/render/stage.h"

namespace deguv {

// What one pixel sees of one part. Only `colour` depends on the lights.
struct Surface {
  Surface(const Packet& packet, int lane, int index)
      : id(packet.ids[lane]), pixel(index), ray(packet.Direction(lane)) {}

  int id;  // -1 for the sky.
  int pixel;
  Eigen::Vector3f ray;  // Its direction, of any length.
  Eigen::Vector3f position, normal;
  Colour texel = Colour::Ones();
  Colour colour;
};

// Sets the position, normal and texel of a surface that is not the sky. `pixel_width` is at a
// distance of 1; textures are averaged over it. The normal is averaged over the later rays before
// `end_lane` that are alike, which stands for the pixel's centre.
void Examine(const Stage& stage, const Look& look, const Packet& packet, int lane,
             float pixel_width, int end_lane, Surface& surface);

Colour SkyAt(const Look& look, const Eigen::Vector3f& ray, float pixel_width);

}  // namespace deguv
