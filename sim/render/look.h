// Everything about a picture but where things are.
#pragma once

#include <mujoco/mujoco.h>

#include <Eigen/Geometry>
#include <memory>
#include <optional>
#include <vector>

#include "sim/render/texture.h"

namespace deguv {

struct Material {
  bool operator==(const Material&) const = default;

  Eigen::Vector3f colour = Eigen::Vector3f::Ones();
  float opacity = 1;  // Of a part that the model makes transparent.
  float emission = 0;
  float specular = 0.5;
  float shininess = 0.5;
  float reflectance = 0;
  std::shared_ptr<const Texture> texture;
  bool cube_mapped = false;
  bool projected =
      false;  // A flat texture falls along z, as before MuJoCo 3.12, and does not wrap.
  bool repeats_per_metre = false;  // Otherwise per geom.
  Eigen::Vector2f repeats = Eigen::Vector2f::Ones();
  float see_through = 0;  // The share of its colour that is the background's. Its depth stays.
};

// OpenGL's light model, in world coordinates.
struct Light {
  bool operator==(const Light&) const = default;

  int id = -1;  // If not -1, it takes the pose of this light of the model.
  Eigen::Vector3f position = Eigen::Vector3f::Zero();
  Eigen::Vector3f direction = -Eigen::Vector3f::UnitZ();
  Eigen::Vector3f ambient, diffuse, specular;
  Eigen::Vector3f attenuation = Eigen::Vector3f::UnitX();
  bool directional = true;  // Otherwise a spotlight.
  bool casts_shadows = false;
  float cutoff_cosine = 0;
  float exponent = 0;
};

// Something that is only drawn: a box, sphere or cylinder from -1 to 1, stretched by its pose.
struct Prop {
  int type;
  Eigen::Affine3f pose;
  int id;  // Its place among the materials.
};

// How the view differs from that of the model's camera.
struct CameraChange {
  Eigen::Vector3f shift = Eigen::Vector3f::Zero();     // In the world's frame.
  Eigen::Matrix3f turn = Eigen::Matrix3f::Identity();  // In the camera's.
  float widening = 0;                                  // Of the vertical field, in degrees.
};

struct Look {
  std::vector<Material> materials;           // By id; see parts.h. Those of props come last.
  std::vector<Eigen::Vector3f> body_scales;  // Stretches what is drawn, along the body's axes.
  std::vector<Prop> props;
  std::vector<Light> lights;
  std::optional<Light> headlight;  // Shines along the camera's axis, whatever its direction says.
  std::shared_ptr<const Texture> sky;
  Eigen::Vector3f sky_tint = Eigen::Vector3f::Ones();
  std::shared_ptr<const Image> background;  // Replaces the sky, and has the picture's size.
  CameraChange camera;
};

// The look that the model itself specifies.
Look LookOf(const mjModel& model);

// One image, or a cube's six.
std::vector<Image> FacesOf(const mjModel& model, int texture);

}  // namespace deguv
