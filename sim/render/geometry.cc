#include "sim/render/geometry.h"

#include <algorithm>
#include <span>

#include "absl/log/check.h"
#include "sim/model.h"

namespace deguv {
namespace {

using Box = Eigen::AlignedBox3f;

constexpr int kLastDrawnGroup = 2;
constexpr int kBoundSplits = 3;
constexpr size_t kFewTriangles = 12;

// Encloses the triangles in up to 2^splits boxes, halving along the longest side.
void Enclose(std::span<Box> triangles, int splits, std::vector<Box>& bounds) {
  Box all;
  for (const Box& triangle : triangles) all.extend(triangle);
  int axis = 0;
  all.sizes().maxCoeff(&axis);
  const auto is_lower = [&](const Box& box) { return box.center()[axis] < all.center()[axis]; };
  const size_t lower = triangles.size() - std::ranges::partition(triangles, is_lower).size();
  if (splits == 0 || triangles.size() <= kFewTriangles || lower == 0 || lower == triangles.size()) {
    bounds.push_back(all);
    return;
  }
  Enclose(triangles.first(lower), splits - 1, bounds);
  Enclose(triangles.subspan(lower), splits - 1, bounds);
}

// Adds the geom to its body's tree, and its triangles' boxes to `boxes`.
void AddGeom(const mjModel& model, int id, DrawnBody& body, std::vector<Box>& boxes) {
  DrawnGeom geom{.id = id, .shape = ShapeOf(model, id)};
  const Shape& shape = geom.shape;
  if (shape.triangles.empty()) return;
  const mjtNum* q = model.geom_quat + ptrdiff_t{4} * id;
  geom.rotation = Eigen::Quaterniond(q[0], q[1], q[2], q[3]).toRotationMatrix().cast<float>();
  geom.half_size.setZero();

  const TreeItem item(rtcNewGeometry(EmbreeDevice(), RTC_GEOMETRY_TYPE_TRIANGLE));
  auto* vertices = static_cast<Eigen::Vector3f*>(
      rtcSetNewGeometryBuffer(item.get(), RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                              sizeof(Eigen::Vector3f), shape.vertices.size()));
  for (size_t i = 0; i < shape.vertices.size(); ++i) {
    vertices[i] = geom.rotation * shape.vertices[i] + VectorAt(model.geom_pos, id).cast<float>();
    geom.half_size = geom.half_size.cwiseMax(shape.vertices[i].cwiseAbs());
  }
  geom.half_size = (geom.half_size.array() > 0).select(geom.half_size, 1);  // A plane is flat.
  std::ranges::copy(shape.triangles, static_cast<std::array<uint32_t, 3>*>(rtcSetNewGeometryBuffer(
                                         item.get(), RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                         sizeof(shape.triangles[0]), shape.triangles.size())));
  rtcCommitGeometry(item.get());
  rtcAttachGeometryByID(body.tree.get(), item.get(), body.geoms.size());

  for (const auto& [a, b, c] : shape.triangles) {
    boxes.push_back(Box(vertices[a]).extend(vertices[b]).extend(vertices[c]));
  }
  body.geoms.push_back(std::move(geom));
}

}  // namespace

RTCDevice EmbreeDevice() {
  static auto* const kDevice = rtcNewDevice("threads=1,frequency_level=simd512");
  CHECK(kDevice != nullptr);
  return kDevice;
}

Geometry::Geometry(const mjModel& source) : model(source) {
  for (int id = 0; id < model.nbody; ++id) {
    DrawnBody body{
        .id = id,
        .moves = model.body_weldid[id] != 0 || model.body_mocapid[model.body_rootid[id]] >= 0,
        .tree = Tree(rtcNewScene(EmbreeDevice()))};
    std::vector<Box> triangles;
    for (int i = 0; i < model.body_geomnum[id]; ++i) {
      const int geom = model.body_geomadr[id] + i;
      if (model.geom_group[geom] <= kLastDrawnGroup) AddGeom(model, geom, body, triangles);
    }
    if (triangles.empty()) continue;
    Enclose(triangles, kBoundSplits, body.bounds);
    // Rays must not slip between the two triangles of a table top.
    if (!body.moves) rtcSetSceneFlags(body.tree.get(), RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(body.tree.get());
    bodies.push_back(std::move(body));
  }
}

}  // namespace deguv
