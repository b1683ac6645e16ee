// The scene at one moment, and what rays meet in it.
#pragma once

#include <array>
#include <span>

#include "sim/render/geometry.h"
#include "sim/render/look.h"

namespace deguv {

inline constexpr int kLanes = 16;
using Lanes = Eigen::Array<float, kLanes, 1>;
using Vectors = Eigen::Array<float, kLanes, 3>;

// Rays that travel together. Distances are in lengths of their directions.
struct Packet {
  [[nodiscard]] Eigen::Vector3f Direction(int lane) const { return directions.row(lane); }

  // Whether one shading serves both rays: they have hit one part, and no crease lies between.
  [[nodiscard]] bool Alike(int lane, int other) const {
    if (ids[lane] != ids[other]) return false;
    if (ids[lane] < 0 || hits[lane].instance == kPlane) return true;
    const float agreement = hits[lane].facet.dot(hits[other].facet);
    return agreement * std::abs(agreement) >=
           0.8F * hits[lane].facet.squaredNorm() * hits[other].facet.squaredNorm();
  }

  Vectors origins, directions;
  float near = 0;
  Lanes far;  // A ray is cast only if this is positive, and a hit lowers it.
  Eigen::Array<int, kLanes, 1> ids = decltype(ids)::Constant(-1);  // Of what each has hit.

  struct Hit {
    uint32_t instance, part, triangle;  // A plane has kPlane as its instance.
    float u, v;
    Eigen::Vector3f facet;  // A mesh triangle's normal, of any length. Otherwise zero.
  };
  static constexpr uint32_t kPlane = ~0U;
  std::array<Hit, kLanes> hits;
};

class Stage {
 public:
  // A body or a prop, where it is now.
  struct Instance {
    const DrawnBody* body;
    Eigen::Affine3f pose;
    Eigen::Matrix3f normal_turn;
    int first_id = 0;  // Added to its parts' ids.
    TreeItem item;
  };
  struct Plane {
    const Part* part;
    Eigen::Affine3f pose;
  };

  explicit Stage(const Geometry& geometry);

  // Returns whether anything in the still layer has moved. With no `secondary` rays, for shadows or
  // reflections, Layer::kAll and Unshadowed are out of date.
  bool Arrange(const mjData& data, const Look& look, bool secondary);

  // Planes are apart from the layers, and cast no shadows.
  void CastAtPlanes(Packet& packet) const;
  // With `cull`, rays pass through faces from behind, as they must to leave a camera's housing.
  void Cast(Layer layer, bool cull, Packet& packet) const;
  // 0 for each ray that something stops, and otherwise 1.
  [[nodiscard]] Lanes Unshadowed(const Packet& packet) const;

  [[nodiscard]] std::span<const Instance> instances() const { return {instances_.data(), used_}; }
  [[nodiscard]] const std::vector<Plane>& planes() const { return planes_; }

 private:
  void Add(Layer layer);
  static void Place(const DrawnBody& body, const Eigen::Affine3f& pose, Instance& instance);
  [[nodiscard]] RTCScene tree(Layer layer) const { return trees_[static_cast<int>(layer)].get(); }

  const Geometry& geometry_;
  std::array<Tree, 4> trees_;
  std::vector<Instance> instances_;  // The bodies, and then room for props.
  size_t used_ = 0;
  std::vector<Plane> planes_;
};

// Where a body is, as it is drawn.
Eigen::Affine3f BodyPose(const mjData& data, const Look& look, int body);

}  // namespace deguv
