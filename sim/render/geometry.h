// A model's visible parts, with one Embree tree for each body.
#pragma once

#include <embree4/rtcore.h>
#include <mujoco/mujoco.h>

#include <Eigen/Geometry>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/render/parts.h"
#include "sim/render/shapes.h"

namespace deguv {

struct FreeEmbree {
  void operator()(RTCScene scene) const { rtcReleaseScene(scene); }
  void operator()(RTCGeometry geometry) const { rtcReleaseGeometry(geometry); }
};
using Tree = std::unique_ptr<RTCSceneTy, FreeEmbree>;
using TreeItem = std::unique_ptr<RTCGeometryTy, FreeEmbree>;

// The process's Embree device. It starts no threads of its own.
RTCDevice EmbreeDevice();

// Glass is whatever is partly transparent, moving or not.
enum class Layer : uint8_t { kStill, kMoving, kGlass, kAll };

struct DrawnPart {
  int id;
  Shape shape;
  Eigen::Matrix3f rotation;   // From the part's frame to its body's.
  Eigen::Vector3f half_size;  // Along the part's axes; textures are laid out over it.
};

// A body's parts in one layer.
struct DrawnBody {
  int id;
  Layer layer;
  std::vector<DrawnPart> parts;             // Indexed by the tree's geometry ids.
  Tree tree;                                // In the body's frame.
  std::vector<Eigen::AlignedBox3f> bounds;  // Together they enclose it, more tightly than one.
};

// Immutable, so that every renderer of a process can share it.
struct Geometry {
  // The model must outlive this.
  explicit Geometry(const mjModel& source);

  const mjModel& model;
  std::vector<DrawnBody> bodies;
  std::vector<Part> planes;        // Those of the still layer, which need no tree.
  std::map<int, DrawnBody> props;  // By type: a box, sphere and cylinder from -1 to 1.
  std::optional<Part> mirror;      // As in OpenGL, only the first reflective plane or box.
};

}  // namespace deguv
