// Everything about a picture but where things are.
#pragma once

#include <mujoco/mujoco.h>

#include <Eigen/Core>
#include <memory>
#include <optional>
#include <vector>

#include "sim/render/texture.h"

namespace deguv {

struct Material {
  bool operator==(const Material&) const = default;

  Eigen::Vector3f colour = Eigen::Vector3f::Ones();
  float emission = 0;
  float specular = 0.5;
  float shininess = 0.5;
  std::shared_ptr<const Texture> texture;
  bool cube_mapped = false;
  bool repeats_per_metre = false;  // Otherwise per geom.
  Eigen::Vector2f repeats = Eigen::Vector2f::Ones();
  bool shows_background = false;  // Keeps its depth, but takes its colour from the background.
};

// OpenGL's light model, in world coordinates.
struct Light {
  bool operator==(const Light&) const = default;

  Eigen::Vector3f position = Eigen::Vector3f::Zero();
  Eigen::Vector3f direction = -Eigen::Vector3f::UnitZ();
  Eigen::Vector3f ambient, diffuse, specular;
  Eigen::Vector3f attenuation = Eigen::Vector3f::UnitX();
  bool directional = true;  // Otherwise a spotlight.
  bool casts_shadows = false;
  float cutoff_cosine = 0;
  float exponent = 0;
};

// The generated clip behind the scene, and how far it has played.
struct Background {
  bool operator==(const Background&) const = default;

  uint64_t clip = 0;
  int step = 0;
};

struct Look {
  std::vector<Material> materials;           // By geom.
  std::vector<Eigen::Vector3f> body_scales;  // Stretches what is drawn, along the body's axes.
  std::vector<Light> lights;
  std::optional<Light> headlight;  // Shines along the camera's axis, whatever its direction says.
  std::shared_ptr<const Texture> sky;
  std::optional<Background> background;
};

// The look that the model itself specifies.
Look LookOf(const mjModel& model);

}  // namespace deguv
