// robosuite/Lift: raise a cube from the table. Defined by robosuite 1.4.0 in
// robosuite/environments/manipulation/lift.py.

#include <cmath>
#include <numbers>

#include "common/status.h"
#include "sim/mujoco_environment.h"
#include "sim/robosuite/modes.h"
#include "sim/robosuite/panda.h"
#include "sim/robosuite/scene.h"
#include "sim/tasks.h"

namespace deguv::robosuite {
namespace {

constexpr double kTableTop = 0.8;
constexpr double kSmallestCube = 0.020;  // Half sizes.
constexpr double kLargestCube = 0.022;
constexpr double kCubeSpread = 0.03;
constexpr double kCubeDrop = 0.01;
constexpr double kSuccessHeight = kTableTop + 0.04;
constexpr double kGraspReward = 0.25;
constexpr double kSuccessReward = 2.25;  // Rewards are divided by it.

class Lift final : public Task {
 public:
  explicit Lift(const mjModel& model)
      : panda_(model),
        cube_(IdOf(model, mjOBJ_GEOM, "cube_g0")),
        cube_position_(model.jnt_qposadr[IdOf(model, mjOBJ_JOINT, "cube_joint0")]),
        cube_half_height_(VectorAt(model.geom_size, cube_).z()) {}

  void Reset(Random& random, mjData& data) override {
    panda_.Reset(random, data);
    mjtNum* pose = data.qpos + cube_position_;
    pose[0] = random.Uniform(-kCubeSpread, kCubeSpread);
    pose[1] = random.Uniform(-kCubeSpread, kCubeSpread);
    pose[2] = kTableTop + kCubeDrop + cube_half_height_;
    const double yaw = random.Uniform(0, 2 * std::numbers::pi);
    pose[3] = std::cos(yaw / 2);
    pose[6] = std::sin(yaw / 2);
  }

  void Start(const mjData& data) override { panda_.Start(data); }
  void Command(const mjData& data, std::span<const float> action) override {
    panda_.Command(data, action);
  }
  void Control(mjData& data) override { panda_.Control(data); }

  [[nodiscard]] Outcome Score(const mjData& data) const override {
    const Eigen::Vector3d cube = VectorAt(data.geom_xpos, cube_);
    if (cube.z() > kSuccessHeight) return {.reward = 1, .success = true};
    const double reach = 1 - std::tanh(10 * (cube - panda_.Hand(data)).norm());
    const double grasp = panda_.Grasps(data, cube_) ? kGraspReward : 0;
    return {.reward = static_cast<float>((reach + grasp) / kSuccessReward), .success = false};
  }

  [[nodiscard]] std::vector<float> SummedCommands() const override {
    return {panda_.gripper_command()};
  }

 private:
  Panda panda_;
  const int cube_, cube_position_;
  const double cube_half_height_;
};

absl::StatusOr<Spec> Compose() {
  ASSIGN_OR_RETURN(Spec scene, TableArena({0, 0, kTableTop}, {0.8, 0.8, 0.05}));
  RETURN_IF_ERROR(AddPanda(*scene, {-0.56, 0, 0}));
  AddBox(*scene, "cube", kSmallestCube, "red-wood.png");
  return scene;
}

absl::StatusOr<Eigen::Vector3d> CubeHalfSize(const EnvironmentOptions& options) {
  Random random(DeriveSeed(options.seed, Stream::kPlacement));
  Eigen::Vector3d half_size;
  for (double& half : half_size) half = random.Uniform(kSmallestCube, kLargestCube);
  for (const auto& [name, values] : options.placement) {
    if (name != "cube_half_size") return Invalid("Lift places cube_half_size, and no '", name, "'");
    if (values.size() != 3 || std::ranges::min(values) < 0.001 || std::ranges::max(values) > 0.2) {
      return Invalid("cube_half_size needs three lengths from 0.001 to 0.2 metres");
    }
    half_size = Eigen::Vector3d(values.data());
  }
  return half_size;
}

MadeEnvironment Make(const Config& config, const EnvironmentOptions& options) {
  static const absl::StatusOr<Scene> kScene(LoadScene("lift", Compose));
  RETURN_IF_ERROR(kScene.status());
  ASSIGN_OR_RETURN(const Eigen::Vector3d half_size, CubeHalfSize(options));
  Model model(mj_copyModel(nullptr, kScene->models.physics.get()));
  ResizeBox(*model, "cube", half_size);
  Look look = kScene->look;
  look.body_scales[IdOf(*model, mjOBJ_BODY, "cube_main")] =
      (half_size / kSmallestCube).cast<float>();
  auto task = std::make_unique<Lift>(*model);
  ASSIGN_OR_RETURN(auto mode, MakeMode(*kScene->models.visual, "cube_g0_vis", options));
  return MakeMujocoEnvironment({.scene = *kScene,
                                .model = std::move(model),
                                .look = std::move(look),
                                .task = std::move(task),
                                .mode = std::move(mode),
                                .camera = "agentview",
                                .physics_steps = kPhysicsSteps,
                                .blend_depth = config.blend_depth});
}

}  // namespace
}  // namespace deguv::robosuite

namespace deguv {

TaskInfo LiftTask() {
  return {.name = "robosuite/Lift",
          .description = "A Panda arm lifts a cube from a table",
          .modes = robosuite::ModeNames(),
          .horizon = robosuite::kHorizon,
          .has_arm = true,
          .summed_commands = 1,
          .action_size = robosuite::Panda::ActionSize,
          .make = robosuite::Make};
}

}  // namespace deguv
