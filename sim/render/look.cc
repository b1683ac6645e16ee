#include "sim/render/look.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/model.h"
#include "sim/render/parts.h"

namespace deguv {
namespace {

using Textures = std::vector<std::shared_ptr<const Texture>>;

uint8_t FromSrgb(size_t byte) {
  const double value = byte / 255.0;
  return std::lround(255 *
                     (value < 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4)));
}

Material MaterialOf(const mjModel& model, ptrdiff_t id, const Textures& textures) {
  if (id < 0) return {};
  Material material{.emission = model.mat_emission[id],
                    .specular = model.mat_specular[id],
                    .shininess = model.mat_shininess[id],
                    .reflectance = model.mat_reflectance[id],
                    .repeats_per_metre = model.mat_texuniform[id],
                    .repeats = Eigen::Vector2f(model.mat_texrepeat + 2 * id)};
  if (const int texture = model.mat_texid[id * mjNTEXROLE + mjTEXROLE_RGB]; texture >= 0) {
    material.texture = textures[texture];
    material.cube_mapped = model.tex_type[texture] != mjTEXTURE_2D;
  }
  return material;
}

Light LightOf(const mjModel& model, int id) {
  return {.id = id,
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

std::vector<Image> FacesOf(const mjModel& model, int texture) {
  const bool flat = model.tex_type[texture] == mjTEXTURE_2D;
  const bool srgb = flat && model.tex_colorspace[texture] == mjCOLORSPACE_SRGB;
  std::array<uint8_t, 256> linear{};
  for (size_t byte = 0; byte < linear.size(); ++byte) linear[byte] = srgb ? FromSrgb(byte) : byte;
  const int width = model.tex_width[texture];
  const int height = flat ? model.tex_height[texture] : width;
  std::vector<Image> faces(model.tex_height[texture] / height, Image(width, height));
  const mjtByte* texel = model.tex_data + model.tex_adr[texture];
  for (Image& face : faces) {
    for (size_t i = 0; i < face.rgb.size(); i += 3, texel += model.tex_nchannel[texture]) {
      for (int c = 0; c < 3; ++c) face.rgb[i + c] = linear[texel[c]];
    }
  }
  return faces;
}

Look LookOf(const mjModel& model) {
  Look look;
  Textures textures;
  for (int id = 0; id < model.ntex; ++id) {
    textures.push_back(std::make_shared<Texture>(FacesOf(model, id)));
    if (model.tex_type[id] == mjTEXTURE_SKYBOX && !look.sky) look.sky = textures.back();
  }
  for (const Part& part : PartsOf(model)) {
    Material& material = look.materials.emplace_back(MaterialOf(model, part.material, textures));
    material.colour = part.rgba.head<3>();
    material.opacity = part.rgba[3];
  }
  for (int id = 0; id < model.ntendon; ++id)  // Their colours change as they go taut.
    look.materials.push_back(MaterialOf(model, model.tendon_matid[id], textures));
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
