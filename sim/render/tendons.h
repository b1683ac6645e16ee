// Where tendons run. MuJoCo's visualiser works that out, with the sag of a slack string.
#pragma once

#include "sim/render/look.h"

namespace deguv {

class Tendons {
 public:
  explicit Tendons(const mjModel& model);
  Tendons(const Tendons&) = delete;
  ~Tendons() { mjv_freeScene(&scene_); }

  // Adds a prop for each straight piece, and colours the tendons' materials.
  void Draw(const mjData& data, Look& look);

 private:
  const mjModel& model_;
  mjvOption only_tendons_{};
  mjvScene scene_{};
};

}  // namespace deguv
