#include "sim/render/renderer.h"

#include <algorithm>
#include <ranges>

#include "sim/model.h"

namespace deguv {
namespace {

constexpr float kFaintReflection = 0.02;
constexpr int kMostPanes = 4;  // Of glass, one behind another.

bool SameTexels(const Look& a, const Look& b) {
  const auto texels = [](const Material& material) {
    return std::tuple(material.texture.get(), material.cube_mapped, material.projected,
                      material.repeats_per_metre, material.repeats.x(), material.repeats.y(),
                      material.see_through);
  };
  return std::ranges::equal(a.materials, b.materials, {}, texels, texels) && a.sky == b.sky &&
         a.sky_tint == b.sky_tint && !a.background == !b.background;
}

// Calls `visit` with the rays of each tile in which the layer may be seen, and their pixels.
template <typename Visit>
void ForEachTile(const View& view, const View::Cover& cover, bool all, const Visit& visit) {
  const int across = view.tiles_across();
  for (int y = 0; y < across; ++y) {
    for (int x = 0; x < across; ++x) {
      const bool covered = cover.tiles[y * across + x] != 0;
      if (!covered && !all) continue;
      Packet packet = view.Rays(x, y);
      std::array<int, kLanes / kSamples> pixels{};
      for (int i = 0; i < kLanes / kSamples; ++i) {
        pixels[i] = view.PixelOf(x, y, i * kSamples);
        if (pixels[i] < 0) packet.far.segment<kSamples>(i * kSamples) = 0;
      }
      visit(packet, pixels, covered);
    }
  }
}

}  // namespace

Renderer::Renderer(const Geometry& geometry, const Camera& camera)
    : geometry_(geometry), camera_(camera), stage_(geometry), tendons_(geometry.model) {}

void Renderer::Render(const mjData& data, const Look& look, Frame& frame) {
  const View view = View::Of(geometry_.model, data, camera_, look.camera, frame.size);
  Complete(data, look, view);
  // Through shadows and the mirror, what moves changes the colour of what does not.
  const bool secondary = (mirror_ && mirror_->shows == Layer::kAll) ||
                         std::ranges::any_of(look_.lights, &Light::casts_shadows);
  const bool retrace =
      stage_.Arrange(data, look_, secondary) || view != view_ || !SameTexels(look_, traced_look_);
  view_ = view;
  if (retrace) TraceStillLayer();
  surfaces_.erase(surfaces_.begin() + still_surfaces_, surfaces_.end());
  if (retrace || secondary || look_.lights != traced_look_.lights ||
      look_.materials != traced_look_.materials || look_.background != traced_look_.background) {
    traced_look_ = look_;
    Paint(0, still_pixels_, still_frame_);
  }
  frame = still_frame_;
  TraceMovingLayer();
  Paint(still_surfaces_, moving_pixels_, frame);
  PaintGlass(frame);
}

void Renderer::Complete(const mjData& data, const Look& look, const View& view) {
  look_ = look;
  tendons_.Draw(data, look_);
  for (Light& light : look_.lights) {
    if (light.id < 0) continue;
    light.position = VectorAt(data.light_xpos, light.id).cast<float>();
    light.direction = VectorAt(data.light_xdir, light.id).cast<float>().normalized();
  }
  if (look.headlight) look_.lights.emplace_back(*look.headlight).direction = -view.rotation.col(2);
  mirror_.reset();
  const std::optional<Part>& part = geometry_.mirror;
  if (!part || look.materials[part->id].see_through > 0) return;
  // Even a faint mirror shows the walls' highlights, which OpenGL does not dim.
  const bool faint = look.materials[part->id].reflectance < kFaintReflection;
  mirror_ = {part->id, (BodyPose(data, look, part->body) * part->pose).linear().col(2).normalized(),
             faint ? Layer::kStill : Layer::kAll};
}

void Renderer::TraceStillLayer() {
  if (still_frame_.size != view_.size) still_frame_ = Frame(view_.size);
  still_pixels_.resize(still_frame_.pixels());
  surfaces_.clear();
  const View::Cover cover = view_.CoverOf(stage_, Layer::kStill);
  ForEachTile(view_, cover, /*all=*/true, [&](Packet& packet, const auto& pixels, bool covered) {
    stage_.CastAtPlanes(packet);
    if (covered) stage_.Cast(Layer::kStill, cover.encloses_camera, packet);
    for (size_t i = 0; i < pixels.size(); ++i) {
      if (pixels[i] < 0) continue;
      still_pixels_[pixels[i]].index = pixels[i];
      Record(packet, i * kSamples, /*over=*/false, still_pixels_[pixels[i]]);
    }
  });
  still_surfaces_ = surfaces_.size();
  for (Surface& surface : surfaces_) {  // In a loop of their own, these overlap in the CPU.
    if (surface.id < 0 && !look_.background)
      surface.texel = SkyAt(look_, surface.ray, view_.pixel.y());
  }
}

void Renderer::TraceMovingLayer() {
  moving_pixels_.clear();
  const View::Cover cover = view_.CoverOf(stage_, Layer::kMoving);
  ForEachTile(view_, cover, /*all=*/false, [&](Packet& packet, const auto& pixels, bool) {
    for (size_t i = 0; i < pixels.size(); ++i) {
      if (pixels[i] >= 0)
        std::ranges::copy(still_pixels_[pixels[i]].depths, &packet.far[i * kSamples]);
    }
    stage_.Cast(Layer::kMoving, cover.encloses_camera, packet);
    for (size_t i = 0; i < pixels.size(); ++i) {
      if (packet.ids.segment<kSamples>(i * kSamples).maxCoeff() < 0) continue;
      Record(packet, i * kSamples, /*over=*/true,
             moving_pixels_.emplace_back(still_pixels_[pixels[i]]));
    }
  });
}

void Renderer::Record(const Packet& packet, int first, bool over, Pixel& pixel) {
  const auto add_surface = [&](int sample, int end_lane) {
    Surface& surface = surfaces_.emplace_back(packet, first + sample, pixel.index);
    if (surface.id >= 0)
      Examine(stage_, look_, packet, first + sample, view_.pixel.y(), end_lane, surface);
    return static_cast<int>(surfaces_.size()) - 1;
  };
  if (packet.Alike(first, first + 1) && packet.Alike(first, first + 2) &&
      packet.Alike(first, first + 3)) {
    std::copy_n(&packet.far[first], kSamples, pixel.depths.begin());
    pixel.surfaces.fill(add_surface(0, 0));
    return;
  }
  for (int sample = 0; sample < kSamples; ++sample) {
    if (over && packet.ids[first + sample] < 0) continue;
    pixel.depths[sample] = packet.far[first + sample];
    int twin = 0;
    while (twin < sample && !packet.Alike(first + twin, first + sample)) ++twin;
    pixel.surfaces[sample] =
        twin < sample ? pixel.surfaces[twin] : add_surface(sample, first + kSamples);
  }
}

void Renderer::Paint(size_t first_surface, const std::vector<Pixel>& pixels, Frame& frame) {
  const auto surfaces = std::span(surfaces_).subspan(first_surface);
  Illuminate({.look = look_, .occluders = &stage_}, surfaces);
  if (mirror_) AddReflections(stage_, look_, *mirror_, view_.pixel.y(), surfaces);
  for (Surface& surface : surfaces) {
    surface.colour = surface.colour.min(1);
    const float share = surface.id >= 0    ? look_.materials[surface.id].see_through
                        : look_.background ? 1
                                           : 0;
    if (share == 0) continue;
    Colour behind;
    if (look_.background) {
      const uint8_t* rgb = &look_.background->rgb[size_t{3} * surface.pixel];
      behind = Colour(rgb[0], rgb[1], rgb[2]) / 255;
    } else {
      behind = SkyAt(look_, surface.ray, view_.pixel.y());
    }
    surface.colour += share * (behind - surface.colour);
  }
  for (const Pixel& pixel : pixels) Resolve(pixel, frame);
}

void Renderer::Resolve(const Pixel& pixel, Frame& frame) const {
  const int id = surfaces_[pixel.surfaces[0]].id;
  Colour colour = Colour::Zero();
  float depth = 0;
  float hits = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    const Surface& surface = surfaces_[pixel.surfaces[sample]];
    colour += surface.colour;
    if (surface.id >= 0 && (camera_.blend_depth || surface.id == id)) {
      depth += pixel.depths[sample];
      ++hits;
    }
  }
  colour = colour * (255.0F / kSamples) + 0.5F;
  const float millimetres = hits > 0 ? 1000 * depth / hits + 0.5F : 0;
  frame.depth[pixel.index] = millimetres < UINT16_MAX ? static_cast<uint16_t>(millimetres) : 0;
  frame.geoms[pixel.index] = id;
  uint8_t* const red = &frame.colour[pixel.index];
  const size_t plane = frame.pixels();
  for (int c = 0; c < 3; ++c) red[c * plane] = static_cast<uint8_t>(colour[c]);
}

void Renderer::PaintGlass(Frame& frame) const {
  std::vector<Surface> panes;  // One for each ray and pane; along a ray, the nearest is first.
  const auto trace = [&](Packet& packet, const auto& pixels, bool /*covered*/) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const int pixel = pixels[lane / kSamples];
      if (pixel >= 0 && frame.depth[pixel] > 0) packet.far[lane] = frame.depth[pixel] / 1000.0F;
    }
    for (int pane = 0; pane < kMostPanes && packet.far.maxCoeff() > 0; ++pane) {
      const Lanes limit = packet.far;
      stage_.Cast(Layer::kGlass, /*cull=*/true, packet);
      for (int lane = 0; lane < kLanes; ++lane) {
        if (packet.ids[lane] < 0) continue;
        Examine(stage_, look_, packet, lane, view_.pixel.y(), 0,
                panes.emplace_back(packet, lane, pixels[lane / kSamples]));
      }
      packet.origins += packet.directions.colwise() * packet.far;
      packet.far = (packet.ids >= 0).select(limit - packet.far, 0);
      packet.near = 1e-4;
      packet.ids = -1;
    }
  };
  ForEachTile(view_, view_.CoverOf(stage_, Layer::kGlass), /*all=*/false, trace);
  Illuminate({.look = look_}, panes);
  for (const Surface& pane : std::views::reverse(panes)) {
    // OpenGL draws glass twice. Each ray takes its part of what the pixel lets through, and the cap
    // keeps one ray from tinting the whole of it.
    const float share =
        1 - std::pow(1 - std::min(look_.materials[pane.id].opacity, 0.9F), 2.0F / kSamples);
    for (int c = 0; c < 3; ++c) {
      uint8_t& byte = frame.colour[c * frame.pixels() + pane.pixel];
      byte = std::lround(std::lerp(static_cast<float>(byte), 255 * pane.colour[c], share));
    }
  }
}

}  // namespace deguv
