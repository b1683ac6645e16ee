// Stepping and rendering, shared by every MuJoCo task.
#pragma once

#include <memory>
#include <span>

#include "common/random.h"
#include "sim/environment.h"
#include "sim/model.h"
#include "sim/render/renderer.h"

namespace deguv {

// What is particular to one task: its controller, reset and reward.
class Task {
 public:
  virtual ~Task() = default;

  // Draws the starting positions.
  virtual void Reset(Random& random, mjData& data) = 0;
  // Called once they are final and their kinematics computed.
  virtual void Start(const mjData& data) = 0;
  // Called at each control step.
  virtual void Command(const mjData& data, std::span<const float> action) = 0;
  // Writes the controls, at every physics step.
  virtual void Control(mjData& data) = 0;
  [[nodiscard]] virtual Outcome Score(const mjData& data) const = 0;
  [[nodiscard]] virtual std::vector<float> SummedCommands() const { return {}; }
};

// A visual mode. It changes how the scene looks, and can reach nothing else.
class Mode {
 public:
  virtual ~Mode() = default;

  virtual void Reset(Random& random, int scene, Look& look) = 0;
  // Called at every control step.
  virtual void Step(Look& look) = 0;
};

// What all the environments of one task share. Immutable.
struct Scene {
  explicit Scene(SceneModels compiled)
      : models(std::move(compiled)), geometry(*models.visual), look(LookOf(*models.visual)) {}

  SceneModels models;
  Geometry geometry;
  Look look;
};

struct EnvironmentParts {
  const Scene& scene;
  Model model;  // This environment's own copy of the physics.
  Look look;
  std::unique_ptr<Task> task;
  std::unique_ptr<Mode> mode;
  std::string camera;
  int physics_steps;  // Per control step.
  bool blend_depth;
};

std::unique_ptr<Environment> MakeMujocoEnvironment(EnvironmentParts parts);

}  // namespace deguv
