// From a surface to its colour, as MuJoCo's OpenGL renderer computes it.
#pragma once

#include <span>

#include "sim/render/surface.h"

namespace deguv {

// The look's lights, the headlight among them, are where they shine now.
struct Lighting {
  const Look& look;
  const Stage* occluders = nullptr;  // Without them there are no shadows.
  float dimming = 1;                 // Of the materials' colours, as in a mirror.
};

void Illuminate(const Lighting& lighting, std::span<Surface> surfaces);

// The side of a part that faces along `normal`.
struct Mirror {
  int id;
  Eigen::Vector3f normal;
  Layer shows;
};

void AddReflections(const Stage& stage, const Look& look, const Mirror& mirror, float pixel_width,
                    std::span<Surface> surfaces);

}  // namespace deguv
