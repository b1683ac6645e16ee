#include "sim/scene.h"

#include "common/cache.h"

namespace deguv {

absl::StatusOr<const Scene*> LoadScene(const std::string& name, const Composer& compose,
                                       bool projected) {
  static Cache<Scene> scenes;
  return scenes.Get(name, [&]() -> absl::StatusOr<Scene> {
    ASSIGN_OR_RETURN(SceneModels models, CompileOnce(name, compose));
    Scene scene(std::move(models));
    for (Material& material : scene.look.materials) material.projected = projected;
    return scene;
  });
}

}  // namespace deguv
