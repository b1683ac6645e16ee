// What all the environments of one task share.
#pragma once

#include "sim/composing.h"
#include "sim/render/geometry.h"
#include "sim/render/look.h"

namespace deguv {

// Immutable once it is shared.
struct Scene {
  explicit Scene(SceneModels compiled)
      : models(std::move(compiled)), geometry(*models.visual), look(LookOf(*models.visual)) {}

  SceneModels models;
  Geometry geometry;
  Look look;
};

// A built-in scene, composed and compiled at most once. See Material for `projected`.
absl::StatusOr<const Scene*> LoadScene(const std::string& name, const Composer& compose,
                                       bool projected = false);

}  // namespace deguv
