// Filtered texture look-ups.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "media/image.h"

namespace deguv {

using Colour = Eigen::Array3f;  // From 0 to 1. Bytes are taken as linear, as MuJoCo takes them.

class Texture {
 public:
  // One image, or a cube's six faces in OpenGL's order.
  explicit Texture(const std::vector<Image>& faces);

  // Repeats every unit of s and t. Averages over about `footprint`, in the same units.
  [[nodiscard]] Colour Flat(float s, float t, float footprint) const;

  // Where `direction` leaves the cube from -1 to 1. One image serves for every face.
  [[nodiscard]] Colour Cube(const Eigen::Vector3f& direction, float footprint) const;

 private:
  using Level = std::vector<uint32_t>;  // A square of texels, each with red in its lowest byte.

  template <bool Repeats>
  [[nodiscard]] Colour Filter(size_t face, float s, float t, float footprint) const;

  int doublings_;                             // Each face's side is 2 to this power.
  std::vector<std::vector<Level>> pyramids_;  // Per face; each side is half the one before.
};

}  // namespace deguv
