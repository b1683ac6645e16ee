#include "sim/model.h"

#include <climits>
#include <cstdlib>

#include "absl/log/check.h"
#include "common/status.h"

namespace deguv {
namespace {

Model ReadCached(const Path& path) {
  const auto bytes = ReadFile(path, INT_MAX);
  if (!bytes.ok()) return nullptr;
  return Model(mj_loadModelBuffer(bytes->data(), static_cast<int>(bytes->size())));
}

absl::StatusOr<Model> ReadOrCompile(const Path& path, Composer compose, bool physics_only) {
  if (Model cached = ReadCached(path)) return cached;
  ASSIGN_OR_RETURN(const Spec spec, compose());
  spec->compiler.discardvisual = physics_only;
  Model model(mj_compile(spec.get(), nullptr));
  if (!model) return Invalid("cannot compile the scene: ", mjs_getError(spec.get()));
  std::string bytes(mj_sizeModel(model.get()), '\0');
  mj_saveModel(model.get(), nullptr, bytes.data(), static_cast<int>(bytes.size()));
  // With read-only assets, each start compiles again.
  if (MakeFolder(path.parent_path()).ok()) WriteFileAtomically(path, bytes).IgnoreError();
  return model;
}

}  // namespace

Path AssetsFolder() {
  const char* named = std::getenv("DEGUV_ASSETS");
  return named != nullptr ? named : DEGUV_ASSETS;
}

int IdOf(const mjModel& model, mjtObj type, const std::string& name) {
  const int id = mj_name2id(&model, type, name.c_str());
  CHECK_GE(id, 0) << name;
  return id;
}

absl::StatusOr<SceneModels> LoadScene(const std::string& name, Composer compose) {
  // Divergence is counted. Left alone, MuJoCo would also write a log into the working directory.
  mju_user_warning = [](const char*) {};

  const Path cache =
      AssetsFolder() / "compiled" / absl::StrCat(mj_version(), "-" DEGUV_SCENE_REVISION);
  SceneModels models;
  ASSIGN_OR_RETURN(models.visual, ReadOrCompile(cache / (name + ".visual.mjb"), compose, false));
  ASSIGN_OR_RETURN(models.physics, ReadOrCompile(cache / (name + ".physics.mjb"), compose, true));
  return models;
}

}  // namespace deguv
