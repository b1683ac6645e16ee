// Stepping and rendering, shared by every MuJoCo task.
#pragma once

#include <memory>

#include "common/config.h"
#include "common/random.h"
#include "sim/control/controller.h"
#include "sim/effects/effect.h"
#include "sim/environment.h"
#include "sim/scene.h"

namespace deguv {

// What is particular to one task: its reset and reward.
class Task {
 public:
  virtual ~Task() = default;

  // Draws the starting state.
  virtual void Reset(Random& random, mjData& data) = 0;
  // After each control step.
  [[nodiscard]] virtual Outcome Score(const mjData& data) const = 0;
  [[nodiscard]] virtual std::vector<float> Proprioception(const mjData& /*data*/) const {
    return {};
  }
};

struct EnvironmentParts {
  explicit EnvironmentParts(const Scene& shared)
      : scene(shared),
        model(mj_copyModel(nullptr, shared.models.physics.get())),
        look(shared.look) {}

  const Scene& scene;
  Model model;  // This environment's own copy of the physics.
  Look look;
  std::unique_ptr<Task> task;
  std::vector<std::unique_ptr<Controller>> controllers;
  Mode mode;
  std::vector<int> held_objects;  // Bodies that are fixed to a robot, and are no part of it.
  std::vector<int> gripper_bodies;
  int camera = 0;
  float aspect = 1;       // See Camera.
  int physics_steps = 1;  // Per control step.
  // After a step, MuJoCo's poses and contacts date from before its last integration. robosuite
  // scores and draws those; dm_control brings them up to date first.
  bool up_to_date = false;
};

std::unique_ptr<Environment> MakeMujocoEnvironment(EnvironmentParts parts, const Config& config,
                                                   const EnvironmentOptions& options);

}  // namespace deguv
