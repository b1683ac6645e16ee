#include "sim/render/stage.h"

#include <algorithm>

#include "sim/model.h"

namespace deguv {
namespace {

constexpr int kMostBackFaces = 8;
constexpr float kJustBeyond = 1.0001;

// Embree's form of `Width` of a packet's rays. A CPU without AVX-512 would trace sixteen singly.
template <int Width>
struct Bundle {
  using Floats = Eigen::Array<float, Width, 1>;

  Bundle(const Packet& packet, int first) {
    auto& rays = query.ray;
    const std::array origins = {rays.org_x, rays.org_y, rays.org_z};
    const std::array directions = {rays.dir_x, rays.dir_y, rays.dir_z};
    for (int axis = 0; axis < 3; ++axis) {
      Floats::Map(origins[axis]) = packet.origins.col(axis).segment<Width>(first);
      Floats::Map(directions[axis]) = packet.directions.col(axis).segment<Width>(first);
    }
    Floats::Map(rays.tnear) = packet.near;
    Floats::Map(rays.tfar) = packet.far.segment<Width>(first);
    Floats::Map(rays.time) = 0;
    std::ranges::fill(rays.mask, ~0U);
    std::ranges::fill(rays.flags, 0);
    for (int i = 0; i < Width; ++i) valid[i] = rays.tfar[i] > 0 ? -1 : 0;
  }

  void Intersect(RTCScene tree) {
    std::ranges::fill(query.hit.geomID, RTC_INVALID_GEOMETRY_ID);
    RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    std::get<Width / 16>(std::pair(rtcIntersect8, rtcIntersect16))(valid.data(), tree, &query,
                                                                   &arguments);
  }

  void Occlude(RTCScene tree) {
    RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    std::get<Width / 16>(std::pair(rtcOccluded8, rtcOccluded16))(valid.data(), tree, &query.ray,
                                                                 &arguments);
  }

  std::conditional_t<Width == 16, RTCRayHit16, RTCRayHit8> query;
  alignas(64) std::array<int, Width> valid;
};

// Calls `visit` with each bundle of the packet, and its first lane.
template <typename Visit>
void InBundles(const Packet& packet, const Visit& visit) {
  static const bool kWide =
      rtcGetDeviceProperty(EmbreeDevice(), RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0;
  if (kWide) return visit(Bundle<16>(packet, 0), 0);
  for (const int first : {0, 8}) visit(Bundle<8>(packet, first), first);
}

Lanes Along(const Vectors& vectors, const Eigen::Vector3f& axis) {
  return vectors.col(0) * axis.x() + vectors.col(1) * axis.y() + vectors.col(2) * axis.z();
}

}  // namespace

Eigen::Affine3f BodyPose(const mjData& data, const Look& look, int body) {
  Eigen::Affine3f pose(Eigen::Translation3f(VectorAt(data.xpos, body).cast<float>()));
  pose.linear() = RotationAt(data.xmat, body).cast<float>() * look.body_scales[body].asDiagonal();
  return pose;
}

Stage::Stage(const Geometry& geometry) : geometry_(geometry) {
  for (Tree& tree : trees_) {
    tree.reset(rtcNewScene(EmbreeDevice()));
    rtcSetSceneFlags(tree.get(), RTC_SCENE_FLAG_DYNAMIC);
    rtcSetSceneBuildQuality(tree.get(), RTC_BUILD_QUALITY_LOW);
  }
  for (const DrawnBody& body : geometry.bodies) Add(body.layer);
  for (const Part& part : geometry.planes) planes_.push_back({&part, Eigen::Affine3f::Identity()});
}

void Stage::Add(Layer layer) {
  TreeItem item(rtcNewGeometry(EmbreeDevice(), RTC_GEOMETRY_TYPE_INSTANCE));
  for (const Layer home : {layer, Layer::kAll})
    rtcAttachGeometryByID(tree(home), item.get(), instances_.size());
  instances_.push_back({.pose = Eigen::Affine3f::Identity(), .item = std::move(item)});
}

void Stage::Place(const DrawnBody& body, const Eigen::Affine3f& pose, Instance& instance) {
  auto* const item = instance.item.get();
  if (std::exchange(instance.body, &body) != &body)
    rtcSetGeometryInstancedScene(item, body.tree.get());
  instance.pose = pose;
  instance.normal_turn = pose.linear().inverse().transpose();
  rtcSetGeometryTransform(item, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, pose.data());
  rtcEnableGeometry(item);
  rtcCommitGeometry(item);
}

bool Stage::Arrange(const mjData& data, const Look& look, bool secondary) {
  bool still_moved = used_ == 0;
  for (Plane& plane : planes_) {
    const Eigen::Affine3f pose = BodyPose(data, look, plane.part->body) * plane.part->pose;
    still_moved |= std::exchange(plane.pose, pose).matrix() != pose.matrix();
  }
  used_ = 0;
  for (const DrawnBody& body : geometry_.bodies) {
    Instance& instance = instances_[used_++];
    const Eigen::Affine3f pose = BodyPose(data, look, body.id);
    if (instance.body != nullptr && instance.pose.matrix() == pose.matrix()) continue;
    still_moved |= body.layer == Layer::kStill;
    Place(body, pose, instance);
  }
  for (const Prop& prop : look.props) {
    if (used_ == instances_.size()) Add(Layer::kMoving);
    Place(geometry_.props.at(prop.type), prop.pose, instances_[used_]);
    instances_[used_++].first_id = prop.id;
  }
  for (size_t i = used_; i < instances_.size(); ++i) rtcDisableGeometry(instances_[i].item.get());
  for (const Layer layer : {Layer::kStill, Layer::kMoving, Layer::kGlass})
    rtcCommitScene(tree(layer));
  if (secondary) rtcCommitScene(tree(Layer::kAll));
  return still_moved;
}

void Stage::CastAtPlanes(Packet& packet) const {
  for (uint32_t index = 0; index < planes_.size(); ++index) {
    const auto& [part, pose] = planes_[index];
    const auto from_centre = [&](int axis) -> Lanes {
      const Eigen::Vector3f unit = pose.linear().col(axis);
      return Along(packet.origins, unit) - pose.translation().dot(unit);
    };
    const Lanes descent = -Along(packet.directions, pose.linear().col(2));
    if (descent.maxCoeff() <= 0) continue;
    const Lanes distance = from_centre(2) / descent.max(1e-9F);
    Lanes margin = (distance - packet.near).min(packet.far - distance);  // Positive for a hit.
    for (const int axis : {0, 1}) {
      if (part->size[axis] <= 0) continue;  // It has no end.
      const Lanes at =
          from_centre(axis) + distance * Along(packet.directions, pose.linear().col(axis));
      margin = margin.min(part->size[axis] - at.abs());
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      if (margin[lane] <= 0) continue;
      packet.far[lane] = distance[lane];
      packet.ids[lane] = part->id;
      packet.hits[lane].instance = Packet::kPlane;
      packet.hits[lane].part = index;
    }
  }
}

void Stage::Cast(Layer layer, bool cull, Packet& packet) const {
  InBundles(packet, [&](auto&& bundle, int first) {
    auto& [rays, hit] = bundle.query;
    for (int pass = 0, passed = 1; passed > 0 && pass < kMostBackFaces; ++pass) {
      bundle.Intersect(tree(layer));
      bundle.valid.fill(0);
      passed = 0;
      for (int i = 0, lane = first; i < std::ssize(bundle.valid); ++i, ++lane) {
        if (hit.geomID[i] == RTC_INVALID_GEOMETRY_ID) continue;
        const Instance& instance = instances_[hit.instID[0][i]];
        const Eigen::Vector3f face(hit.Ng_x[i], hit.Ng_y[i], hit.Ng_z[i]);
        if (cull && (instance.normal_turn * face).dot(packet.Direction(lane)) > 0) {
          rays.tnear[i] = std::exchange(rays.tfar[i], packet.far[lane]) * kJustBeyond;
          bundle.valid[i] = -1;
          ++passed;
          continue;
        }
        packet.far[lane] = rays.tfar[i];
        const DrawnPart& part = instance.body->parts[hit.geomID[i]];
        packet.ids[lane] = instance.first_id + part.id;
        packet.hits[lane] = {hit.instID[0][i], hit.geomID[i],
                             hit.primID[i],    hit.u[i],
                             hit.v[i],         part.shape.mesh ? face : Eigen::Vector3f::Zero()};
      }
    }
  });
}

Lanes Stage::Unshadowed(const Packet& packet) const {
  Lanes open;
  InBundles(packet, [&](auto&& bundle, int first) {
    bundle.Occlude(tree(Layer::kAll));
    for (int i = 0; i < std::ssize(bundle.valid); ++i)
      open[first + i] = bundle.query.ray.tfar[i] >= 0 ? 1 : 0;
  });
  return open;
}

}  // namespace deguv
