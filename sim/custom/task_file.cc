#include "sim/custom/task_file.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/strip.h"
#include "common/cache.h"
#include "sim/custom/controls.h"
#include "sim/custom/reset.h"
#include "sim/custom/setting.h"
#include "sim/custom/terms.h"
#include "sim/effects/tabletop.h"
#include "sim/mujoco_environment.h"
#include "sim/placement.h"

namespace deguv {
namespace {

using namespace custom;

constexpr size_t kLargestFile = 1 << 20;
constexpr int kMostPhysicsSteps = 1000;

// All that the file says, with its names looked up. Immutable.
struct Recipe {
  Setting setting;
  Controls controls;
  std::vector<Placer> placers;
  Term reward, success, failure;
  std::optional<double> success_reward;
  std::vector<Term> proprioception;
  int horizon, physics_steps;
};

class FileTask final : public Task {
 public:
  explicit FileTask(std::shared_ptr<const Recipe> recipe) : recipe_(std::move(recipe)) {}

  void Reset(Random& random, mjData& data) override {
    for (const Placer& place : recipe_->placers) place(random, data);
  }

  [[nodiscard]] Outcome Score(const mjData& data) const override {
    const Recipe& recipe = *recipe_;
    Outcome outcome{.terminal = recipe.failure && recipe.failure(data) > 0};
    if (recipe.success) outcome.success = recipe.success(data) > 0;
    const bool replaced = outcome.success.value_or(false) && recipe.success_reward;
    outcome.reward = static_cast<float>(replaced ? *recipe.success_reward : recipe.reward(data));
    return outcome;
  }

  [[nodiscard]] std::vector<float> Proprioception(const mjData& data) const override {
    std::vector<float> state;
    for (const Term& reading : recipe_->proprioception) state.push_back(reading(data));
    return state;
  }

 private:
  const std::shared_ptr<const Recipe> recipe_;
};

MadeEnvironment Make(const std::shared_ptr<const Recipe>& recipe, const Config& config,
                     const EnvironmentOptions& options) {
  RETURN_IF_ERROR(ReadPlacement(options, {}));
  EnvironmentParts parts(*recipe->setting.scene);
  parts.task = std::make_unique<FileTask>(recipe);
  for (const auto& make : recipe->controls.makers)
    parts.controllers.push_back(make(*parts.model, config));
  ASSIGN_OR_RETURN(parts.mode,
                   MakeTabletopMode({recipe->setting.roles, recipe->horizon}, config, options));
  parts.camera = recipe->setting.camera;
  parts.physics_steps = recipe->physics_steps;
  return MakeMujocoEnvironment(std::move(parts), config, options);
}

int ReadPhysicsSteps(const mjModel& model, const Field& rate) {
  const double steps = 1 / (rate.Number(1e-3, 1e6, 20) * model.opt.timestep);
  if (std::abs(steps - std::round(steps)) > 1e-3 * steps || steps > kMostPhysicsSteps)
    rate.Fail("a control step must be a whole number of the scene's time steps, up to ",
              kMostPhysicsSteps, ", and is ", steps);
  return static_cast<int>(std::lround(steps));
}

// The middle of the depths that the camera sees of what moves, as an episode starts.
double TypicalDepth(const Recipe& recipe) {
  const mjModel& model = *recipe.setting.scene->models.physics;
  const Data data(mj_makeData(&model));
  Random random(0);
  for (const Placer& place : recipe.placers) place(random, *data);
  mj_fwdPosition(&model, data.get());
  const int camera = recipe.setting.camera;
  std::vector<double> depths;
  for (int body = 0; body < model.nbody; ++body) {
    const Eigen::Vector3d at = RotationAt(data->cam_xmat, camera).transpose() *
                               (VectorAt(data->xipos, body) - VectorAt(data->cam_xpos, camera));
    if (Moves(model, body) && at.head<2>().norm() < -at.z() * HalfField(model.cam_fovy[camera]))
      depths.push_back(-at.z());
  }
  if (depths.empty()) return Config().depth_centre;
  std::ranges::sort(depths);
  return std::min(65.0, std::round(100 * depths[depths.size() / 2]) / 100);
}

// The section's keys, over those that `settings` has, as YAML.
std::string ReadSettings(const Field& section, YAML::Node settings) {
  for (const auto& [key, value] : section.Entries()) {
    YAML::Node one;
    one[key.Text()] = value.node();
    const absl::StatusOr<Settings> parsed = ParseSettings(YAML::Dump(one));
    if (!parsed.ok()) {
      key.Fail(absl::StripPrefix(parsed.status().message(), "line 1: "));
      break;
    }
    const auto& [name, text] = parsed->front();
    if (name == "task" || name == "preset" || name == "algorithm")
      key.Fail("a task cannot choose the ", name);
    settings[name] = text;
  }
  return YAML::Dump(settings);
}

TaskSettings ReadTaskSettings(const Field& task, const Recipe& recipe) {
  YAML::Node always;
  always["action_repeat"] = task["action_repeat"].Integer(1, 50, 2);
  always["depth_centre"] = absl::StrCat(TypicalDepth(recipe));
  always["episode_frames"] = 0;
  always["long_episode_every"] = 0;
  return {ReadSettings(task["settings"], always),
          ReadSettings(task["quick"], YAML::Node(YAML::NodeType::Map))};
}

Recipe ReadRecipe(const Field& task, Setting setting) {
  const mjModel& model = *setting.scene->models.physics;
  Recipe recipe{.setting = std::move(setting),
                .controls = ReadControls(model, task["controller"], task["gripper"]),
                .placers = ReadReset(model, task["reset"]),
                .reward = ReadReward(model, task["reward"]),
                .success = ReadCondition(model, task["success"]),
                .failure = ReadCondition(model, task["failure"]),
                .proprioception = ReadProprioception(model, task["proprioception"]),
                .horizon = task["horizon"].Integer(1, 100'000),
                .physics_steps = ReadPhysicsSteps(model, task["control_rate"])};
  if (const Field reward = task["success_reward"]; reward.given()) {
    recipe.success_reward = reward.Number(-1e3, 1e3);
    if (!recipe.success) reward.Fail("there is no 'success'");
  } else if (task["reward"].Items().empty()) {
    task["reward"].Fail("it needs a term, unless there is a success_reward");
  }
  return recipe;
}

absl::StatusOr<TaskInfo> Load(const std::string& name, const std::string& pack) {
  TaskFiles files;
  ASSIGN_OR_RETURN(const Path path, pack.empty() ? files.OpenOnDisk(name) : files.OpenPack(pack));
  ASSIGN_OR_RETURN(const std::string* text, files.Read(path));
  if (text->size() > kLargestFile) return Invalid("it is larger than 1 MiB");
  ASSIGN_OR_RETURN(std::vector<YAML::Node> documents, LoadYaml(*text));
  std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
  if (documents.size() != 1)
    return Invalid("expected one YAML document, and found ", documents.size());

  absl::Status problem;
  const Field task(documents.front(), problem);
  task.Allow({"scene", "attach", "camera", "looks", "controller", "gripper", "proprioception",
              "control_rate", "horizon", "action_repeat", "reset", "reward", "success",
              "success_reward", "failure", "settings", "quick"});
  Setting setting = ReadSetting(task, path.parent_path(), files);
  RETURN_IF_ERROR(problem);
  const auto recipe = std::make_shared<const Recipe>(ReadRecipe(task, std::move(setting)));
  RETURN_IF_ERROR(problem);
  TaskSettings settings = ReadTaskSettings(task, *recipe);
  RETURN_IF_ERROR(problem);
  return TaskInfo{
      .name = name,
      .modes = TabletopModes(),
      .further_modes = FurtherTabletopModes(),
      .horizon = recipe->horizon,
      .has_arm = recipe->controls.hands > 0,
      .summed_commands = recipe->controls.grippers,
      .proprioception = static_cast<int>(recipe->proprioception.size()),
      .settings = std::move(settings),
      .action_size = [recipe](const Config& config) { return recipe->controls.ActionSize(config); },
      .make = std::bind_front(Make, recipe),
      .files = pack.empty() ? files.Pack() : pack};
}

}  // namespace

absl::StatusOr<const TaskInfo*> LoadTaskFile(const std::string& path, const std::string& pack) {
  static Cache<TaskInfo> tasks;
  const auto key = [&](const std::string& files) {
    return absl::StrCat(path, " ", std::hash<std::string>()(files));
  };
  if (!pack.empty()) return Within(path, tasks.Get(key(pack), [&] { return Load(path, pack); }));
  // Kept under its pack, so that this process's own actors find it compiled.
  ASSIGN_OR_RETURN(TaskInfo task, Within(path, Load(path, "")));
  return tasks.Get(key(task.files), [&] { return absl::StatusOr<TaskInfo>(std::move(task)); });
}

}  // namespace deguv
