#include "sim/effects/clutter.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "sim/model.h"

namespace deguv {
namespace {

using Eigen::Vector3d;

constexpr size_t kObjects = 8;
constexpr int kAttempts = 200;
constexpr double kSmallest = 0.02;  // Half sizes, as shares of the distance from the camera.
constexpr double kLargest = 0.05;
constexpr double kClearance = 0.04;       // Metres.
constexpr double kLargestFixture = 0.35;  // The radius that encloses it, in metres.
constexpr std::array kShapes = {mjGEOM_BOX, mjGEOM_SPHERE, mjGEOM_CYLINDER};

// Whether a ball would come near something that matters, or near the line of sight to it.
bool InTheWay(const Opening& opening, const Vector3d& centre, double radius) {
  const auto& [random, scene, model, data, camera] = opening;
  const Vector3d eye = VectorAt(data.cam_xpos, camera);
  for (int geom = 0; geom < model.ngeom; ++geom) {
    const double reach = model.geom_rbound[geom];  // 0 for a plane.
    if (model.body_weldid[model.geom_bodyid[geom]] == 0 && (reach == 0 || reach > kLargestFixture))
      continue;
    const Vector3d sight = VectorAt(data.geom_xpos, geom) - eye;
    const double along = std::clamp((centre - eye).dot(sight) / sight.squaredNorm(), 0.0, 1.0);
    if ((eye + along * sight - centre).norm() < radius + along * (reach + kClearance)) return true;
  }
  return false;
}

// Where a random ray through the picture meets a level, fixed surface.
std::optional<Vector3d> FindGround(const Opening& opening) {
  const auto& [random, scene, model, data, camera] = opening;
  const double edge = HalfField(model.cam_fovy[camera]);
  const Vector3d eye = VectorAt(data.cam_xpos, camera);
  const Vector3d ray = RotationAt(data.cam_xmat, camera) *
                       Vector3d{random.Uniform(-edge, edge), random.Uniform(-edge, edge), -1};
  int geom = -1;
  Vector3d normal;
  const double distance =
      mj_ray(&model, &data, eye.data(), ray.data(), nullptr, true, -1, &geom, normal.data());
  if (geom < 0 || model.body_weldid[model.geom_bodyid[geom]] != 0 || normal.z() < 0.95) return {};
  return eye + distance * ray;
}

class Clutter final : public Effect {
 public:
  absl::Status Reset(const Opening& opening, Look& look) override {
    Random& random = opening.random;
    for (int attempt = 0; attempt < kAttempts && look.props.size() < kObjects; ++attempt) {
      const std::optional<Vector3d> ground = FindGround(opening);
      if (!ground) continue;
      const double distance = (*ground - VectorAt(opening.data.cam_xpos, opening.camera)).norm();
      const Eigen::Vector3f half = UniformVector(random, kSmallest * distance, kLargest * distance);
      const Eigen::Vector3f centre = ground->cast<float>() + half.z() * Eigen::Vector3f::UnitZ();
      const auto overlaps = [&](const Prop& other) {
        return (other.pose.translation() - centre).norm() < 2 * half.norm();
      };
      if (std::ranges::any_of(look.props, overlaps) ||
          InTheWay(opening, centre.cast<double>(), half.norm()))
        continue;
      Eigen::Affine3f pose(
          Eigen::AngleAxisf(random.Uniform(0, std::numbers::pi), Eigen::Vector3f::UnitZ()));
      pose.scale(half).pretranslate(centre);
      look.props.push_back(
          {kShapes[random.Below(kShapes.size())], pose, static_cast<int>(look.materials.size())});
      look.materials.push_back({.colour = UniformVector(random, 0, 1)});
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Effect> AddClutter() { return std::make_unique<Clutter>(); }

}  // namespace deguv
