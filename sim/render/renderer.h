// Draws colour, depth and geom ids by casting rays.
//
// Each pixel takes four rays and is shaded once for each geom that they hit, like OpenGL's
// multisampling. What does not move is traced once and kept; after that, rays are cast only where
// a moving body might be.
#pragma once

#include <array>
#include <vector>

#include "common/frame.h"
#include "sim/render/shading.h"

namespace deguv {

// Not thread-safe. The picture depends only on the arguments of Render, never on earlier calls.
class Renderer {
 public:
  // With `blend_depth`, a pixel's depth is the mean of all its rays, and not only of those that
  // hit the geom which it reports.
  Renderer(const Geometry& geometry, int camera, bool blend_depth);

  void Render(const mjData& data, const Look& look, Frame& frame);

 private:
  static constexpr int kSamples = 4;

  struct View {
    bool operator==(const View&) const = default;
    Eigen::Vector3f position = Eigen::Vector3f::Zero();
    Eigen::Matrix3f rotation = Eigen::Matrix3f::Zero();  // The camera looks along its -z.
    float pixel_width = 0;                               // At a depth of 1.
    int size = 0;
  };

  struct Pixel {
    int index;
    std::array<int, kSamples> surfaces;
    std::array<float, kSamples> depths;
  };

  void PlaceBodies(const mjData& data, const Look& look, bool shadows);
  void TraceStillLayer(const Look& look);
  // Flags the tiles that a moving body's bounds cover.
  void FindMovingTiles();
  // Casts the rays of 2 x 2 pixels. For the moving bodies, they stop at the still layer.
  void TraceTile(int tile_x, int tile_y, bool moving, const Look& look);
  [[nodiscard]] Surface SurfaceAt(const RTCRayHit16& rays, int lane, const Look& look) const;
  void ShowBackground(const Look& look, const Image& background, std::span<Surface> surfaces) const;
  void Resolve(const Pixel& pixel, Frame& frame) const;
  [[nodiscard]] int tiles() const { return (view_.size + 1) / 2; }

  const Geometry& geometry_;
  const int camera_;
  const bool blend_depth_;

  std::vector<TreeItem> instances_;     // One for each of the geometry's bodies.
  std::vector<Eigen::Affine3f> poses_;  // Likewise.
  Tree still_tree_, moving_tree_, whole_tree_;

  // What the still layer was traced and lit for.
  View view_;
  Look traced_look_;
  std::vector<Light> lights_;

  std::vector<Surface> surfaces_;  // The still layer's, then this picture's moving ones.
  size_t still_surfaces_ = 0;
  std::vector<Pixel> still_pixels_, moving_pixels_;
  Frame still_frame_{0};
  std::vector<uint8_t> moving_tiles_;
};

}  // namespace deguv
