#include "sim/render/view.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/model.h"

namespace deguv {
namespace {

// The standard rotated grid of four samples in each pixel, from the tile's top left corner.
const Lanes kSampleX = {{0.375}, {0.875}, {0.125}, {0.625}, {1.375}, {1.875}, {1.125}, {1.625},
                        {0.375}, {0.875}, {0.125}, {0.625}, {1.375}, {1.875}, {1.125}, {1.625}};
const Lanes kSampleY = {{0.875}, {0.625}, {0.375}, {0.125}, {0.875}, {0.625}, {0.375}, {0.125},
                        {1.875}, {1.625}, {1.375}, {1.125}, {1.875}, {1.625}, {1.375}, {1.125}};

// Where the part of a box beyond the near plane lies in the picture, at a depth of 1.
Eigen::AlignedBox2f Project(const Eigen::Affine3f& to_camera, const Eigen::AlignedBox3f& box,
                            float near) {
  std::array<Eigen::Vector3f, 8> corners;
  for (int i = 0; i < 8; ++i)
    corners[i] = to_camera * box.corner(static_cast<Eigen::AlignedBox3f::CornerType>(i));
  Eigen::AlignedBox2f covered;
  for (int i = 0; i < 8; ++i) {
    const Eigen::Vector3f& seen = corners[i];
    if (-seen.z() < near) continue;
    covered.extend(Eigen::Vector2f(seen.head<2>() / -seen.z()));
    for (const int edge : {1, 2, 4}) {
      const Eigen::Vector3f& other = corners[i ^ edge];
      if (-other.z() >= near) continue;
      const float share = (seen.z() + near) / (seen.z() - other.z());
      covered.extend(Eigen::Vector2f((seen + share * (other - seen)).head<2>() / near));
    }
  }
  return covered;
}

}  // namespace

View View::Of(const mjModel& model, const mjData& data, const Camera& camera,
              const CameraChange& change, int size) {
  const double field = std::clamp(model.cam_fovy[camera.id] + change.widening, 1.0, 170.0);
  const auto height = static_cast<float>(2 * HalfField(field) / size);
  return {.position = VectorAt(data.cam_xpos, camera.id).cast<float>() + change.shift,
          .rotation = RotationAt(data.cam_xmat, camera.id).cast<float>() * change.turn,
          .pixel = {height * camera.aspect, height},
          .near = static_cast<float>(model.vis.map.znear * model.stat.extent),
          .far = static_cast<float>(model.vis.map.zfar * model.stat.extent),
          .size = size};
}

Packet View::Rays(int tile_x, int tile_y) const {
  const float centre = static_cast<float>(size) / 2;
  const Lanes right = (kSampleX + (static_cast<float>(2 * tile_x) - centre)) * pixel.x();
  const Lanes up = ((centre - static_cast<float>(2 * tile_y)) - kSampleY) * pixel.y();
  Packet packet;
  for (int axis = 0; axis < 3; ++axis) {
    packet.origins.col(axis) = position[axis];
    packet.directions.col(axis) =
        rotation(axis, 0) * right + rotation(axis, 1) * up - rotation(axis, 2);
  }
  packet.near = near;
  packet.far = far;
  return packet;
}

View::Cover View::CoverOf(const Stage& stage, Layer layer) const {
  const int across = tiles_across();
  Cover cover{std::vector<uint8_t>(static_cast<size_t>(across) * across)};
  const Eigen::Affine3f to_camera =
      Eigen::Affine3f(Eigen::Matrix3f(rotation.transpose())) * Eigen::Translation3f(-position);
  // In tiles, from the top left corner.
  const auto tile_at = [&](float x, float y, float round_up) -> Eigen::Array2i {
    const Eigen::Array2f at = (Eigen::Array2f(x, -y) / pixel.array() + size / 2.0F) / 2 + round_up;
    return at.max(0).min(static_cast<float>(across)).cast<int>();
  };
  for (const Stage::Instance& instance : stage.instances()) {
    if (instance.body->layer != layer) continue;
    const Eigen::Affine3f pose = to_camera * instance.pose;
    const Eigen::Vector3f eye =
        instance.normal_turn.transpose() * (position - instance.pose.translation());
    for (const Eigen::AlignedBox3f& box : instance.body->bounds) {
      cover.encloses_camera |= box.contains(eye);
      const Eigen::AlignedBox2f covered = Project(pose, box, near);
      if (covered.isEmpty()) continue;
      const Eigen::Array2i first = tile_at(covered.min().x(), covered.max().y(), 0);
      const Eigen::Array2i end = tile_at(covered.max().x(), covered.min().y(), 1);
      for (int y = first.y(); y < end.y(); ++y) {
        for (int x = first.x(); x < end.x(); ++x) cover.tiles[y * across + x] = 1;
      }
    }
  }
  return cover;
}

}  // namespace deguv
