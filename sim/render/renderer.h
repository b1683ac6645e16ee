// Draws colour, depth and ids by casting rays.
//
// Each pixel takes four rays and is shaded once for each part or facet that they hit, like OpenGL's
// multisampling. What does not move is traced once for each view and kept, and a layer's trees are
// searched only where its bodies might be.
#pragma once

#include <array>
#include <vector>

#include "common/frame.h"
#include "sim/render/shading.h"
#include "sim/render/tendons.h"
#include "sim/render/view.h"

namespace deguv {

// Not thread-safe. The picture depends only on the arguments of Render, never on earlier calls.
class Renderer {
 public:
  Renderer(const Geometry& geometry, const Camera& camera);

  void Render(const mjData& data, const Look& look, Frame& frame);

  // That of the last picture.
  [[nodiscard]] const View& view() const { return view_; }

 private:
  struct Pixel {
    int index;
    std::array<int, kSamples> surfaces;
    std::array<float, kSamples> depths;
  };

  // Sets `look_` to the look with its lights and tendons in place.
  void Complete(const mjData& data, const Look& look, const View& view);
  void TraceStillLayer();
  void TraceMovingLayer();
  // Gives a pixel the surfaces that its rays, from lane `first`, have hit. If `over` others, the
  // rays that missed change nothing.
  void Record(const Packet& packet, int first, bool over, Pixel& pixel);
  void Paint(size_t first_surface, const std::vector<Pixel>& pixels, Frame& frame);
  void Resolve(const Pixel& pixel, Frame& frame) const;
  // Blends in what is transparent. Like a depth camera, it leaves the depth alone.
  void PaintGlass(Frame& frame) const;

  const Geometry& geometry_;
  const Camera camera_;
  Stage stage_;
  Tendons tendons_;
  Look look_;
  std::optional<Mirror> mirror_;

  View view_;
  Look traced_look_;  // What the still layer was traced and lit for.

  std::vector<Surface> surfaces_;  // The still layer's, then this picture's moving ones.
  size_t still_surfaces_ = 0;
  std::vector<Pixel> still_pixels_, moving_pixels_;
  Frame still_frame_{0};
};

}  // namespace deguv
