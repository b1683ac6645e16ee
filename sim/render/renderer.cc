#include "sim/render/renderer.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "media/generated.h"
#include "sim/model.h"

namespace deguv {
namespace {

using Eigen::Vector3f;

// The standard rotated grid of four samples, from a pixel's top left corner.
constexpr std::array<float, 4> kSampleX = {0.375, 0.875, 0.125, 0.625};
constexpr std::array<float, 4> kSampleY = {0.875, 0.625, 0.375, 0.125};
constexpr int kLanes = 16;
constexpr float kNoHit = std::numeric_limits<float>::infinity();
constexpr float kLeastFacing = 0.05;  // Bounds the blur of a texture seen edge-on.

Tree NewTree() {
  Tree tree(rtcNewScene(EmbreeDevice()));
  rtcSetSceneFlags(tree.get(), RTC_SCENE_FLAG_DYNAMIC);
  rtcSetSceneBuildQuality(tree.get(), RTC_BUILD_QUALITY_LOW);
  return tree;
}

}  // namespace

Renderer::Renderer(const Geometry& geometry, int camera, bool blend_depth)
    : geometry_(geometry),
      camera_(camera),
      blend_depth_(blend_depth),
      poses_(geometry.bodies.size()),
      still_tree_(NewTree()),
      moving_tree_(NewTree()),
      whole_tree_(NewTree()) {
  for (const DrawnBody& body : geometry.bodies) {
    TreeItem instance(rtcNewGeometry(EmbreeDevice(), RTC_GEOMETRY_TYPE_INSTANCE));
    rtcSetGeometryInstancedScene(instance.get(), body.tree.get());
    for (const Tree* tree : {body.moves ? &moving_tree_ : &still_tree_, &whole_tree_}) {
      rtcAttachGeometryByID(tree->get(), instance.get(), instances_.size());
    }
    instances_.push_back(std::move(instance));
  }
}

void Renderer::Render(const mjData& data, const Look& look, Frame& frame) {
  const double half_field = geometry_.model.cam_fovy[camera_] * std::numbers::pi / 360;
  const View view{.position = VectorAt(data.cam_xpos, camera_).cast<float>(),
                  .rotation = RotationAt(data.cam_xmat, camera_).cast<float>(),
                  .pixel_width = static_cast<float>(2 * std::tan(half_field) / frame.size),
                  .size = frame.size};
  std::vector<Light> lights = look.lights;
  if (look.headlight) lights.emplace_back(*look.headlight).direction = -view.rotation.col(2);
  const bool shadows = std::ranges::any_of(lights, &Light::casts_shadows);
  const Image background =
      look.background ? GenerateBackground(look.background->clip, look.background->step, frame.size)
                      : Image();
  const auto paint = [&](size_t first_surface, const std::vector<Pixel>& pixels, Frame& target) {
    const auto surfaces = std::span(surfaces_).subspan(first_surface);
    Illuminate(look.materials, lights, whole_tree_.get(), surfaces);
    if (look.background) ShowBackground(look, background, surfaces);
    for (const Pixel& pixel : pixels) Resolve(pixel, target);
  };

  PlaceBodies(data, look, shadows);
  const bool retrace = view != view_ || look.materials != traced_look_.materials ||
                       look.body_scales != traced_look_.body_scales || look.sky != traced_look_.sky;
  if (retrace) {
    view_ = view;
    traced_look_ = look;
    TraceStillLayer(look);
  }
  surfaces_.resize(still_surfaces_);
  if (retrace || shadows || lights != lights_ || look.background != traced_look_.background) {
    lights_ = lights;
    traced_look_.background = look.background;
    paint(0, still_pixels_, still_frame_);
  }

  frame = still_frame_;
  moving_pixels_.clear();
  FindMovingTiles();
  for (int y = 0; y < tiles(); ++y) {
    for (int x = 0; x < tiles(); ++x) {
      if (moving_tiles_[y * tiles() + x] != 0) TraceTile(x, y, /*moving=*/true, look);
    }
  }
  paint(still_surfaces_, moving_pixels_, frame);
}

void Renderer::PlaceBodies(const mjData& data, const Look& look, bool shadows) {
  for (size_t i = 0; i < instances_.size(); ++i) {
    const int body = geometry_.bodies[i].id;
    poses_[i] = Eigen::Translation3f(VectorAt(data.xpos, body).cast<float>()) *
                Eigen::Affine3f(Eigen::Matrix3f(RotationAt(data.xmat, body).cast<float>())) *
                Eigen::Scaling(look.body_scales[body]);
    rtcSetGeometryTransform(instances_[i].get(), 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR,
                            poses_[i].data());
    rtcCommitGeometry(instances_[i].get());
  }
  rtcCommitScene(moving_tree_.get());
  if (shadows) rtcCommitScene(whole_tree_.get());
}

void Renderer::TraceStillLayer(const Look& look) {
  rtcCommitScene(still_tree_.get());
  still_frame_ = Frame(view_.size);
  still_pixels_.resize(still_frame_.pixels());
  surfaces_.clear();
  for (int y = 0; y < tiles(); ++y) {
    for (int x = 0; x < tiles(); ++x) TraceTile(x, y, /*moving=*/false, look);
  }
  still_surfaces_ = surfaces_.size();
}

void Renderer::FindMovingTiles() {
  moving_tiles_.assign(static_cast<size_t>(tiles()) * tiles(), 0);
  const Eigen::Affine3f to_camera = Eigen::Affine3f(Eigen::Matrix3f(view_.rotation.transpose())) *
                                    Eigen::Translation3f(-view_.position);
  const auto count = static_cast<float>(tiles());
  for (size_t i = 0; i < poses_.size(); ++i) {
    if (!geometry_.bodies[i].moves) continue;
    const Eigen::Affine3f pose = to_camera * poses_[i];
    for (const Eigen::AlignedBox3f& box : geometry_.bodies[i].bounds) {
      Eigen::AlignedBox2f covered;  // In tiles.
      int behind = 0;
      for (int corner = 0; corner < 8; ++corner) {
        const Vector3f p = pose * box.corner(static_cast<Eigen::AlignedBox3f::CornerType>(corner));
        behind += p.z() < 0 ? 0 : 1;
        const Eigen::Array2f offset = Eigen::Array2f(p.x(), -p.y()) / (-p.z() * view_.pixel_width);
        covered.extend(((offset + static_cast<float>(view_.size) / 2) / 2).matrix());
      }
      if (behind == 8) continue;
      if (behind > 0) covered = {Eigen::Vector2f::Zero(), Eigen::Vector2f::Constant(count)};
      const Eigen::Array2i first = covered.min().array().max(0).min(count).cast<int>();
      const Eigen::Array2i end = (covered.max().array() + 1).max(0).min(count).cast<int>();
      for (int y = first.y(); y < end.y(); ++y) {
        for (int x = first.x(); x < end.x(); ++x) moving_tiles_[y * tiles() + x] = 1;
      }
    }
  }
}

void Renderer::TraceTile(int tile_x, int tile_y, bool moving, const Look& look) {
  const mjModel& model = geometry_.model;
  const auto near = static_cast<float>(model.vis.map.znear * model.stat.extent);
  const float centre = static_cast<float>(view_.size) / 2;
  alignas(64) std::array<int, kLanes> valid{};
  std::array<int, kLanes / kSamples> indices{};
  RTCRayHit16 rays;
  for (int lane = 0; lane < kLanes; ++lane) {
    const int sample = lane % kSamples;
    const int x = 2 * tile_x + lane / kSamples % 2;
    const int y = 2 * tile_y + lane / kSamples / 2;
    rays.hit.geomID[lane] = RTC_INVALID_GEOMETRY_ID;
    if (x == view_.size || y == view_.size) continue;
    valid[lane] = -1;
    const int index = indices[lane / kSamples] = y * view_.size + x;
    // Not normalised, so that the distance along the ray is the depth along the optical axis.
    const Vector3f direction =
        view_.rotation *
        Vector3f((static_cast<float>(x) + kSampleX[sample] - centre) * view_.pixel_width,
                 (centre - static_cast<float>(y) - kSampleY[sample]) * view_.pixel_width, -1);
    rays.ray.org_x[lane] = view_.position.x();
    rays.ray.org_y[lane] = view_.position.y();
    rays.ray.org_z[lane] = view_.position.z();
    rays.ray.dir_x[lane] = direction.x();
    rays.ray.dir_y[lane] = direction.y();
    rays.ray.dir_z[lane] = direction.z();
    rays.ray.tnear[lane] = near;
    rays.ray.tfar[lane] = moving ? still_pixels_[index].depths[sample] : kNoHit;
    rays.ray.time[lane] = 0;
    rays.ray.mask[lane] = ~0U;
    rays.ray.flags[lane] = 0;
  }
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  rtcIntersect16(valid.data(), (moving ? moving_tree_ : still_tree_).get(), &rays, &arguments);

  const auto missed = [&](int lane) { return rays.hit.geomID[lane] == RTC_INVALID_GEOMETRY_ID; };
  const auto same_geom = [&](int a, int b) {
    return rays.hit.geomID[a] == rays.hit.geomID[b] &&
           (missed(a) || rays.hit.instID[0][a] == rays.hit.instID[0][b]);
  };
  for (int first = 0; first < kLanes; first += kSamples) {
    if (valid[first] == 0) continue;
    const int index = indices[first / kSamples];
    Pixel pixel = still_pixels_[index];
    pixel.index = index;
    const size_t known = surfaces_.size();
    for (int sample = 0; sample < kSamples; ++sample) {
      const int lane = first + sample;
      if (moving && missed(lane)) continue;
      pixel.depths[sample] = rays.ray.tfar[lane];
      int twin = 0;
      while (!same_geom(first + twin, lane)) ++twin;
      if (twin == sample) {
        pixel.surfaces[sample] = static_cast<int>(surfaces_.size());
        surfaces_.emplace_back(SurfaceAt(rays, lane, look)).pixel = index;
      } else {
        pixel.surfaces[sample] = pixel.surfaces[twin];
      }
    }
    if (!moving) {
      still_pixels_[index] = pixel;
    } else if (surfaces_.size() > known) {
      moving_pixels_.push_back(pixel);
    }
  }
}

Surface Renderer::SurfaceAt(const RTCRayHit16& rays, int lane, const Look& look) const {
  const Vector3f direction(rays.ray.dir_x[lane], rays.ray.dir_y[lane], rays.ray.dir_z[lane]);
  if (rays.hit.geomID[lane] == RTC_INVALID_GEOMETRY_ID) {
    // The sky box has y up.
    const Vector3f skyward(direction.x(), direction.z(), -direction.y());
    return {.texel = look.sky ? look.sky->Cube(skyward, view_.pixel_width) : Colour::Zero()};
  }
  const uint32_t body = rays.hit.instID[0][lane];
  const float u = rays.hit.u[lane];
  const float v = rays.hit.v[lane];
  const Hit hit{.geom = geometry_.bodies[body].geoms[rays.hit.geomID[lane]],
                .triangle = rays.hit.primID[lane],
                .weights = {1 - u - v, u, v}};
  const Vector3f normal = hit.geom.rotation * (hit.geom.shape.normals[hit.triangle] * hit.weights);
  const float depth = rays.ray.tfar[lane];
  Surface surface{.geom = hit.geom.id,
                  .position = view_.position + depth * direction,
                  .normal = (poses_[body].linear() * normal).normalized(),
                  .to_eye = -direction.normalized()};
  if (const Material& material = look.materials[surface.geom]; material.texture) {
    // A slanted pixel covers an ellipse; this is the width of a square of its area.
    const float facing = std::max(std::abs(surface.normal.dot(surface.to_eye)), kLeastFacing);
    surface.texel = TexelAt(hit, material, depth * view_.pixel_width / std::sqrt(facing));
  }
  return surface;
}

void Renderer::ShowBackground(const Look& look, const Image& background,
                              std::span<Surface> surfaces) const {
  for (Surface& surface : surfaces) {
    if (surface.geom >= 0 && !look.materials[surface.geom].shows_background) continue;
    const uint8_t* rgb = background.At(surface.pixel % view_.size, surface.pixel / view_.size);
    surface.colour = Colour(rgb[0], rgb[1], rgb[2]) / 255;
  }
}

void Renderer::Resolve(const Pixel& pixel, Frame& frame) const {
  const int geom = surfaces_[pixel.surfaces[0]].geom;
  Colour colour = Colour::Zero();
  float depth = 0;
  float hits = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    const Surface& surface = surfaces_[pixel.surfaces[sample]];
    colour += surface.colour;
    if (surface.geom >= 0 && (blend_depth_ || surface.geom == geom)) {
      depth += pixel.depths[sample];
      ++hits;
    }
  }
  colour = colour * (255.0F / kSamples) + 0.5F;
  for (int c = 0; c < 3; ++c) {
    frame.colour[c * frame.pixels() + pixel.index] = static_cast<uint8_t>(colour[c]);
  }
  const float millimetres = hits > 0 ? 1000 * depth / hits + 0.5F : 0;
  frame.depth[pixel.index] = millimetres < UINT16_MAX ? static_cast<uint16_t>(millimetres) : 0;
  frame.geoms[pixel.index] = geom;
}

}  // namespace deguv
