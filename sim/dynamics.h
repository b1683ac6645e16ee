// Other masses, friction and damping for each episode.
#pragma once

#include <cmath>

#include "common/random.h"
#include "sim/model.h"

namespace deguv {

class RandomDynamics {
 public:
  // Factors are log-uniform, from 1 / (1 + spread) to 1 + spread.
  RandomDynamics(const mjModel& nominal, double spread)
      : nominal_(mj_copyModel(nullptr, &nominal)), limit_(std::log1p(spread)) {}

  // Overwrites the data.
  void Draw(Random& random, mjModel& model, mjData& data) const {
    const auto factor = [&] { return std::exp(random.Uniform(-limit_, limit_)); };
    for (ptrdiff_t body = 0; body < model.nbody; ++body) {
      const double density = factor();
      model.body_mass[body] = density * nominal_->body_mass[body];
      Store(density * VectorAt(nominal_->body_inertia, body), model.body_inertia + 3 * body);
    }
    // One factor for all, since a contact takes the larger friction of its two geoms.
    mju_scl(model.geom_friction, nominal_->geom_friction, factor(), 3 * model.ngeom);
    for (int dof = 0; dof < model.nv; ++dof) {
      model.dof_damping[dof] = factor() * nominal_->dof_damping[dof];
      model.dof_frictionloss[dof] = factor() * nominal_->dof_frictionloss[dof];
    }
    mj_setConst(&model, &data);
  }

 private:
  const Model nominal_;
  const double limit_;
};

}  // namespace deguv
