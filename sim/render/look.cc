#include "sim/render/look.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/model.h"

namespace deguv {
namespace {

std::shared_ptr<const Texture> TextureOf(const mjModel& model, int id) {
  const int width = model.tex_width[id];
  const int height = model.tex_type[id] == mjTEXTURE_2D ? model.tex_height[id] : width;
  const int channels = model.tex_nchannel[id];
  std::vector<Image> faces(model.tex_height[id] / height, Image(width, height));
  const mjtByte* texel = model.tex_data + model.tex_adr[id];
  for (Image& face : faces) {
    for (size_t i = 0; i < face.rgb.size(); i += 3, texel += channels) {
      for (int c = 0; c < 3; ++c) face.rgb[i + c] = texel[channels < 3 ? 0 : c];
    }
  }
  return std::make_shared<Texture>(faces);
}

Material MaterialOf(const mjModel& model, ptrdiff_t geom,
                    const std::vector<std::shared_ptr<const Texture>>& textures) {
  Material material{.colour = Eigen::Vector3f(model.geom_rgba + 4 * geom)};
  const ptrdiff_t id = model.geom_matid[geom];
  if (id < 0) return material;
  // A geom's own colour wins over its material's, unless it is the default grey.
  if (material.colour == Eigen::Vector3f::Constant(0.5)) {
    material.colour = Eigen::Vector3f(model.mat_rgba + 4 * id);
  }
  material.emission = model.mat_emission[id];
  material.specular = model.mat_specular[id];
  material.shininess = model.mat_shininess[id];
  material.repeats_per_metre = model.mat_texuniform[id];
  material.repeats = Eigen::Vector2f(model.mat_texrepeat + 2 * id);
  if (const int texture = model.mat_texid[id * mjNTEXROLE + mjTEXROLE_RGB]; texture >= 0) {
    material.texture = textures[texture];
    material.cube_mapped = model.tex_type[texture] != mjTEXTURE_2D;
  }
  return material;
}

Light LightOf(const mjModel& model, int id) {
  return {.position = VectorAt(model.light_pos0, id).cast<float>(),
          .direction = VectorAt(model.light_dir0, id).cast<float>().normalized(),
          .ambient = VectorAt(model.light_ambient, id),
          .diffuse = VectorAt(model.light_diffuse, id),
          .specular = VectorAt(model.light_specular, id),
          .attenuation = VectorAt(model.light_attenuation, id),
          .directional = model.light_type[id] == mjLIGHT_DIRECTIONAL,
          .casts_shadows = model.light_castshadow[id],
          .cutoff_cosine = std::cos(model.light_cutoff[id] * std::numbers::pi_v<float> / 180),
          .exponent = model.light_exponent[id]};
}

}  // namespace

Look LookOf(const mjModel& model) {
  Look look;
  std::vector<std::shared_ptr<const Texture>> textures;
  for (int id = 0; id < model.ntex; ++id) {
    textures.push_back(TextureOf(model, id));
    if (model.tex_type[id] == mjTEXTURE_SKYBOX && !look.sky) look.sky = textures.back();
  }
  for (int geom = 0; geom < model.ngeom; ++geom) {
    look.materials.push_back(MaterialOf(model, geom, textures));
  }
  look.body_scales.assign(model.nbody, Eigen::Vector3f::Ones());
  for (int id = 0; id < model.nlight; ++id) {
    if (model.light_active[id]) look.lights.push_back(LightOf(model, id));
  }
  if (const auto& head = model.vis.headlight; head.active != 0) {
    look.headlight = Light{.ambient = VectorAt(head.ambient, 0),
                           .diffuse = VectorAt(head.diffuse, 0),
                           .specular = VectorAt(head.specular, 0)};
  }
  return look;
}

}  // namespace deguv
