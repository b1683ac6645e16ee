#include "sim/render/geometry.h"

#include <algorithm>
#include <span>

#include "absl/log/check.h"
#include "sim/model.h"

namespace deguv {
namespace {

using Box = Eigen::AlignedBox3f;

constexpr float kOpaque = 0.995;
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

// Adds the part to its body's tree, and its triangles' boxes to `boxes`.
void AddPart(const mjModel& model, const Part& source, DrawnBody& body, std::vector<Box>& boxes) {
  DrawnPart part{.id = source.id,
                 .shape = source.type == mjGEOM_MESH ? MeshShape(model, source.mesh)
                                                     : PrimitiveShape(source.type, source.size),
                 .rotation = source.pose.linear(),
                 .half_size = Eigen::Vector3f::Zero()};
  const Shape& shape = part.shape;
  const TreeItem item(rtcNewGeometry(EmbreeDevice(), RTC_GEOMETRY_TYPE_TRIANGLE));
  auto* vertices = static_cast<Eigen::Vector3f*>(
      rtcSetNewGeometryBuffer(item.get(), RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                              sizeof(Eigen::Vector3f), shape.vertices.size()));
  for (size_t i = 0; i < shape.vertices.size(); ++i) {
    vertices[i] = source.pose * shape.vertices[i];
    part.half_size = part.half_size.cwiseMax(shape.vertices[i].cwiseAbs());
  }
  part.half_size = (part.half_size.array() > 0).select(part.half_size, 1);  // A plane is flat.
  std::ranges::copy(shape.triangles, static_cast<std::array<uint32_t, 3>*>(rtcSetNewGeometryBuffer(
                                         item.get(), RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                         sizeof(shape.triangles[0]), shape.triangles.size())));
  rtcCommitGeometry(item.get());
  rtcAttachGeometryByID(body.tree.get(), item.get(), body.parts.size());

  for (const auto& [a, b, c] : shape.triangles) {
    boxes.push_back(Box(vertices[a]).extend(vertices[b]).extend(vertices[c]));
  }
  body.parts.push_back(std::move(part));
}

DrawnBody Assemble(const mjModel& model, Layer layer, const std::vector<Part>& parts) {
  DrawnBody body{.id = parts[0].body, .layer = layer, .tree = Tree(rtcNewScene(EmbreeDevice()))};
  std::vector<Box> triangles;
  for (const Part& part : parts) AddPart(model, part, body, triangles);
  Enclose(triangles, kBoundSplits, body.bounds);
  // Rays must not slip between the two triangles of a table top.
  if (layer == Layer::kStill) rtcSetSceneFlags(body.tree.get(), RTC_SCENE_FLAG_ROBUST);
  // The long, thin triangles of capsules and cylinders need splitting.
  if (std::ranges::count(parts, mjGEOM_MESH, &Part::type) == 0)
    rtcSetSceneBuildQuality(body.tree.get(), RTC_BUILD_QUALITY_HIGH);
  rtcCommitScene(body.tree.get());
  return body;
}

Layer LayerOf(const mjModel& model, const Part& part) {
  if (part.rgba[3] < kOpaque) return Layer::kGlass;
  return Moves(model, part.body) ? Layer::kMoving : Layer::kStill;
}

}  // namespace

RTCDevice EmbreeDevice() {
  static auto* const kDevice = rtcNewDevice("threads=1,frequency_level=simd512");
  CHECK(kDevice != nullptr);
  return kDevice;
}

Geometry::Geometry(const mjModel& source) : model(source) {
  std::map<std::pair<int, Layer>, std::vector<Part>> groups;
  for (const Part& part : PartsOf(model)) {
    if (!part.drawn) continue;
    const Layer layer = LayerOf(model, part);
    const bool plane = part.type == mjGEOM_PLANE;
    (plane && layer == Layer::kStill ? planes : groups[{part.body, layer}]).push_back(part);
    if (!mirror && (plane || part.type == mjGEOM_BOX) && layer != Layer::kGlass &&
        part.material >= 0 && model.mat_reflectance[part.material] > 0)
      mirror = part;
  }
  for (const auto& [key, parts] : groups) bodies.push_back(Assemble(model, key.second, parts));
  for (const int type : {mjGEOM_BOX, mjGEOM_SPHERE, mjGEOM_CYLINDER}) {
    const Part unit{
        .type = type, .size = Eigen::Vector3f::Ones(), .pose = Eigen::Affine3f::Identity()};
    props.emplace(type, Assemble(model, Layer::kMoving, {unit}));
  }
}

}  // namespace deguv
