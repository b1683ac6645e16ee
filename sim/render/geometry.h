// A model's visible geoms, with one Embree tree for each body.
#pragma once

#include <embree4/rtcore.h>
#include <mujoco/mujoco.h>

#include <Eigen/Geometry>
#include <memory>
#include <vector>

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

struct DrawnGeom {
  int id;
  Shape shape;
  Eigen::Matrix3f rotation;   // From the geom's frame to its body's.
  Eigen::Vector3f half_size;  // Along the geom's axes; textures are laid out over it.
};

struct DrawnBody {
  int id;
  bool moves;
  std::vector<DrawnGeom> geoms;             // Indexed by the tree's geometry ids.
  Tree tree;                                // In the body's frame.
  std::vector<Eigen::AlignedBox3f> bounds;  // Together they enclose it, more tightly than one.
};

// Immutable, so that every renderer of a process can share it.
struct Geometry {
  // Draws geom groups 0 to 2, as MuJoCo does. The model must outlive this.
  explicit Geometry(const mjModel& source);

  const mjModel& model;
  std::vector<DrawnBody> bodies;
};

}  // namespace deguv
