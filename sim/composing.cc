#include "sim/composing.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "common/status.h"

namespace deguv {
namespace {

// Divergence is counted. Left alone, MuJoCo would also write a log into the working directory.
[[maybe_unused]] const bool kQuiet = (mju_user_warning = [](const char*) {}, true);

std::string OneLine(const char* error) {
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(error), {{"Error: ", ""}, {"\n", "; "}});
}

void DiscardVisuals(mjSpec& spec) {
  spec.compiler.discardvisual = true;
  // MuJoCo then drops the materials, and trips over these references to them.
  ForEach(spec, mjOBJ_SITE,
          [](mjsElement* site) { mjs_setString(mjs_asSite(site)->material, ""); });
  ForEach(spec, mjOBJ_TENDON,
          [](mjsElement* tendon) { mjs_setString(mjs_asTendon(tendon)->material, ""); });
}

Model Read(const Path& path) {
  const auto bytes = ReadFile(path, INT_MAX);
  if (!bytes.ok()) return nullptr;
  return Model(mj_loadModelBuffer(bytes->data(), static_cast<int>(bytes->size())));
}

// With read-only assets, each start compiles again.
void TryToKeep(const mjModel& model, const Path& path) {
  std::string bytes(mj_sizeModel(&model), '\0');
  mj_saveModel(&model, nullptr, bytes.data(), static_cast<int>(bytes.size()));
  if (MakeFolder(path.parent_path()).ok()) WriteFileAtomically(path, bytes).IgnoreError();
}

}  // namespace

Path AssetsFolder() {
  if (const char* named = std::getenv("DEGUV_ASSETS")) return named;
  // They are installed with the file that holds this code: Python's module, or a program in bin/.
  Dl_info self{};
  link_map* map = nullptr;
  dladdr1(&kQuiet, &self, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  const Path prefix =
      *map->l_name != '\0'
          ? Path(map->l_name).parent_path()
          : std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const Path installed = prefix / "share/deguv/assets";
  return exists(installed) ? installed : DEGUV_ASSETS;
}

absl::StatusOr<Spec> ParseMjcf(const Path& path, const mjVFS* files) {
  std::array<char, 1024> error{};
  Spec spec(mj_parseXML(path.c_str(), files, error.data(), error.size()));
  if (!spec) return Invalid("cannot read ", path.string(), ": ", OneLine(error.data()));
  return spec;
}

absl::Status Attach(mjSpec& scene, const std::string& parent, const mjsElement* child,
                    const std::string& prefix) {
  mjsElement* place = mjs_findElement(&scene, mjOBJ_SITE, parent.c_str());
  if (place == nullptr) {
    mjsBody* body = mjs_findBody(&scene, parent.c_str());
    if (body == nullptr) return Invalid("the scene has no site or body '", parent, "'");
    place = mjs_addFrame(body, nullptr)->element;
  }
  if (mjs_attach(place, child, prefix.c_str(), "") != nullptr) return absl::OkStatus();
  return Invalid("cannot attach to '", parent, "': ", OneLine(mjs_getError(&scene)));
}

void ForEach(const mjSpec& spec, mjtObj type, const std::function<void(mjsElement*)>& visit) {
  for (mjsElement* element = mjs_firstElement(&spec, type); element != nullptr;
       element = mjs_nextElement(&spec, element)) {
    visit(element);
  }
}

absl::StatusOr<SceneModels> Compile(const Composer& compose, const mjVFS* files) {
  SceneModels models;
  for (Model* model : {&models.visual, &models.physics}) {
    ASSIGN_OR_RETURN(const Spec spec, compose());
    if (model == &models.physics) DiscardVisuals(*spec);
    spec->compiler.fusestatic = false;  // It would number the two models' bodies differently.
    model->reset(mj_compile(spec.get(), files));
    if (!*model) return Invalid("cannot compile the scene: ", OneLine(mjs_getError(spec.get())));
  }
  return models;
}

absl::StatusOr<SceneModels> CompileOnce(const std::string& name, const Composer& compose) {
  const Path cache =
      AssetsFolder() / "compiled" / absl::StrCat(mj_version(), "-" DEGUV_SCENE_REVISION);
  const Path visual = cache / (name + ".visual.mjb");
  const Path physics = cache / (name + ".physics.mjb");
  if (SceneModels kept{Read(visual), Read(physics)}; kept.visual && kept.physics) return kept;
  ASSIGN_OR_RETURN(SceneModels models, Compile(compose));
  TryToKeep(*models.visual, visual);
  TryToKeep(*models.physics, physics);
  return models;
}

}  // namespace deguv
