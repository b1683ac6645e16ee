// A camera's rays. They are cast in tiles of 2 x 2 pixels, four to a pixel.
#pragma once

#include <vector>

#include "sim/render/stage.h"

namespace deguv {

inline constexpr int kSamples = 4;

struct Camera {
  int id = 0;
  float aspect = 1;  // The width of the field over its height. The picture stays square.
  // Whether a pixel's depth is the mean of all its rays, or of those on the part that it reports.
  bool blend_depth = false;
};

struct View {
  // The tiles in which a layer may be seen.
  struct Cover {
    std::vector<uint8_t> tiles;
    bool encloses_camera = false;
  };

  static View Of(const mjModel& model, const mjData& data, const Camera& camera,
                 const CameraChange& change, int size);

  bool operator==(const View&) const = default;
  [[nodiscard]] int tiles_across() const { return (size + 1) / 2; }
  // The index of the pixel that a ray belongs to, or -1 beyond the edge of a picture of odd size.
  [[nodiscard]] int PixelOf(int tile_x, int tile_y, int lane) const {
    const int x = 2 * tile_x + lane / kSamples % 2;
    const int y = 2 * tile_y + lane / kSamples / 2;
    return x < size && y < size ? y * size + x : -1;
  }
  // Distances along them are depths along the optical axis.
  [[nodiscard]] Packet Rays(int tile_x, int tile_y) const;
  [[nodiscard]] Cover CoverOf(const Stage& stage, Layer layer) const;

  Eigen::Vector3f position = Eigen::Vector3f::Zero();
  Eigen::Matrix3f rotation = Eigen::Matrix3f::Zero();  // The camera looks along its -z.
  Eigen::Vector2f pixel = Eigen::Vector2f::Zero();     // Width and height, at a depth of 1.
  float near = 0, far = 0;
  int size = 0;
};

}  // namespace deguv
