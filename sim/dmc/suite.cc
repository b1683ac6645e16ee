#include "sim/dmc/suite.h"

#include <numbers>
#include <numeric>

#include "common/status.h"
#include "sim/control/actuators.h"
#include "sim/dmc/modes.h"
#include "sim/placement.h"

namespace deguv::dmc {
namespace {

constexpr mjtSize kArenaBytes = 1 << 20;
constexpr const char* kAlways = R"(
setup: dmc
action_repeat: 4
)";
constexpr const char* kQuick = R"(
credit_window: 1000
eval_every: 100000
final_episodes: 10
frame_stack: 3
command_history: false
episode_frames: 0
long_episode_every: 0
noise_correlation: 0.5
discount: 0.98
)";

absl::StatusOr<Spec> Compose(const Domain& domain) {
  ASSIGN_OR_RETURN(Spec spec,
                   ParseMjcf(AssetsFolder() / "dm_control/suite" / (domain.name + ".xml")));
  for (const std::string& site : domain.hidden_sites)
    mjs_asSite(mjs_findElement(spec.get(), mjOBJ_SITE, site.c_str()))->rgba[3] = 0;
  spec->memory = kArenaBytes;
  return spec;
}

absl::StatusOr<const Scene*> SceneOf(const Domain& domain) {
  return LoadScene(domain.name, std::bind_front(Compose, domain));
}

MadeEnvironment Make(const Domain& domain, const TaskMaker& make_task, const Config& config,
                     const EnvironmentOptions& options) {
  RETURN_IF_ERROR(ReadPlacement(options, {}));
  ASSIGN_OR_RETURN(const Scene* scene, SceneOf(domain));
  EnvironmentParts parts(*scene);
  parts.task = make_task(*parts.model);
  std::vector<int> actuators(domain.actions);
  std::iota(actuators.begin(), actuators.end(), 0);
  parts.controllers.push_back(std::make_unique<DirectControl>(*parts.model, std::move(actuators)));
  ASSIGN_OR_RETURN(parts.mode,
                   MakeMode(*scene->models.visual, domain.floor_opacity, config, options));
  parts.physics_steps = domain.physics_steps;
  parts.up_to_date = true;
  return MakeMujocoEnvironment(std::move(parts), config, options);
}

}  // namespace

TaskInfo Describe(const Domain& domain, const std::string& task, const std::string& description,
                  const std::string& quick, const TaskMaker& make_task) {
  return {
      .name = absl::StrCat("dmc/", domain.name, "-", task),
      .description = description,
      .modes = {"train", "color_easy", "color_hard", "video_easy", "video_hard", "distracting_cs"},
      .horizon = kHorizon,
      .settings = {absl::StrCat(kAlways, "depth_centre: ", domain.distance), kQuick + quick},
      .action_size = [size = domain.actions](const Config&) { return size; },
      .make = std::bind_front(Make, domain, make_task),
      .scene = std::bind_front(SceneOf, domain)};
}

void RandomiseJoints(const mjModel& model, Random& random, mjData& data) {
  for (ptrdiff_t joint = 0; joint < model.njnt; ++joint) {
    mjtNum& position = data.qpos[model.jnt_qposadr[joint]];
    if (model.jnt_limited[joint]) {
      position = random.Uniform(model.jnt_range[2 * joint], model.jnt_range[2 * joint + 1]);
    } else if (model.jnt_type[joint] == mjJNT_HINGE) {
      position = random.Uniform(-std::numbers::pi, std::numbers::pi);
    }
  }
}

bool Collides(const mjModel& model, mjData& data) {
  mj_fwdPosition(&model, &data);
  return data.ncon > 0;
}

}  // namespace deguv::dmc
