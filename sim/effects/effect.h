// A visual mode is a list of effects. They change how the scene looks, and can reach nothing else.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/frame.h"
#include "common/random.h"
#include "sim/environment.h"
#include "sim/render/look.h"

namespace deguv {

struct View;

// The start of an episode.
struct Opening {
  Random& random;
  int scene;
  const mjModel& model;  // The physics; its geoms are not numbered as the look's are.
  const mjData& data;
  int camera;
};

// What an effect does depends on the opening and the step, and not on which steps were drawn.
class Effect {
 public:
  virtual ~Effect() = default;

  // The look is the scene's own, as earlier effects have left it.
  virtual absl::Status Reset(const Opening& opening, Look& look) = 0;
  // After every control step.
  virtual void Step(Look& /*look*/) {}
  // Before and after a picture is drawn.
  virtual void Prepare(Look& /*look*/) {}
  virtual void Develop(const View& /*view*/, Frame& /*frame*/) {}
};

struct Mode {
  std::vector<std::unique_ptr<Effect>> effects;
  std::string pictures = kBuiltIn;  // See Environment::pictures.
};

inline Eigen::Vector3f UniformVector(Random& random, double low, double high) {
  return Eigen::Vector3d{random.Uniform(low, high), random.Uniform(low, high),
                         random.Uniform(low, high)}
      .cast<float>();
}

inline Eigen::Vector3f NormalVector(Random& random) {
  return Eigen::Vector3d{random.Normal(), random.Normal(), random.Normal()}.cast<float>();
}

}  // namespace deguv
