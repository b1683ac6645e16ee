// Finding what a task file names. A name that is not there is the field's failure.
#pragma once

#include <vector>

#include "common/yaml.h"
#include "sim/model.h"

namespace deguv::custom {

struct Named {
  mjtObj type;
  int id;  // 0 after a failure.
};

// Takes the first of the types that has the name. "geom:NAME" and the like ask for one of them.
Named Find(const mjModel& model, const Field& name, const std::vector<mjtObj>& types);
inline int Find(const mjModel& model, const Field& name, mjtObj type) {
  return Find(model, name, std::vector{type}).id;
}

// One geom, or those of a body and all below it.
Geoms FindGeoms(const mjModel& model, const Field& name);
// A hinge or a slide.
int FindJoint(const mjModel& model, const Field& name);
// Where its readings start in sensordata, and how many there are.
std::pair<int, int> FindSensor(const mjModel& model, const Field& name);

// A site, a body or a geom.
class Place {
 public:
  Place(const mjModel& model, const Field& name)
      : named_(Find(model, name, {mjOBJ_SITE, mjOBJ_BODY, mjOBJ_GEOM})) {}

  [[nodiscard]] Eigen::Vector3d Position(const mjData& data) const {
    return VectorAt(Pick(data.site_xpos, data.xpos, data.geom_xpos), named_.id);
  }
  [[nodiscard]] Eigen::Vector3d Axis(const mjData& data) const {  // Its z.
    return RotationAt(Pick(data.site_xmat, data.xmat, data.geom_xmat), named_.id).col(2);
  }

 private:
  [[nodiscard]] const mjtNum* Pick(const mjtNum* site, const mjtNum* body,
                                   const mjtNum* geom) const {
    return named_.type == mjOBJ_SITE ? site : named_.type == mjOBJ_BODY ? body : geom;
  }

  Named named_;
};

}  // namespace deguv::custom
