// What the tasks of the DeepMind Control Suite have in common. They use the dm_control package's
// models, and follow its Python in dm_control/suite/.
#pragma once

#include <cmath>

#include "sim/mujoco_environment.h"
#include "sim/tasks.h"

namespace deguv::dmc {

struct Domain {
  std::string name;
  int actions;
  int physics_steps;          // Per control step.
  double distance;            // From the camera to the action, in metres.
  float floor_opacity = 0.3;  // In distracting_cs.
  std::vector<std::string> hidden_sites;
};

using TaskMaker = std::function<std::unique_ptr<Task>(mjModel&)>;

// `quick` is YAML: what it changes beyond the suite's own settings.
TaskInfo Describe(const Domain& domain, const std::string& task, const std::string& description,
                  const std::string& quick, const TaskMaker& make_task);

// 1 at no distance, and 0.1 at `margin`.
inline double Bell(double distance, double margin) {
  return std::pow(0.1, std::pow(distance / margin, 2));
}

// Uniformly within each limited joint's range, and at any angle for other hinges.
void RandomiseJoints(const mjModel& model, Random& random, mjData& data);

// Whether anything touches in this pose.
bool Collides(const mjModel& model, mjData& data);

}  // namespace deguv::dmc
