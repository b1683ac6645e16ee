// robosuite/Lift: raise a cube from the table. Defined by robosuite 1.4.0 in
// robosuite/environments/manipulation/lift.py. In robosuite/LiftRed, which is ours, the cube is the
// red one of three that depth cannot tell apart.

#include <numbers>

#include "sim/robosuite/suite.h"

namespace deguv {
namespace {

using namespace robosuite;

constexpr double kTableTop = 0.8;
constexpr double kSmallestCube = 0.020;  // Half sizes.
constexpr double kLargestCube = 0.022;
constexpr double kCubeSpread = 0.03;
constexpr double kCubeDrop = 0.01;
constexpr double kRowPitch = 0.1;    // Of several cubes, along y.
constexpr double kRowSpread = 0.01;  // Leaves room for an open finger between them.
constexpr double kSuccessHeight = kTableTop + 0.04;
constexpr double kGraspReward = 0.25;
constexpr double kSuccessReward = 2.25;  // Rewards are divided by it.

using Names = std::vector<std::string>;  // Of the cubes. The first is to be lifted.

class Lift final : public Task {
 public:
  Lift(const mjModel& model, const Names& cubes)
      : panda_(model),
        cube_(IdOf(model, mjOBJ_GEOM, cubes[0] + "_g0")),
        half_height_(VectorAt(model.geom_size, cube_).z()) {
    for (const std::string& cube : cubes) addresses_.push_back(AddressOf(model, cube + "_joint0"));
  }

  void Reset(Random& random, mjData& data) override {
    panda_.Reset(random, data);
    std::vector<int> row = addresses_;
    const auto count = static_cast<int>(row.size());
    const double spread = count > 1 ? kRowSpread : kCubeSpread;
    for (int i = count - 1; i > 0; --i) std::swap(row[i], row[random.Below(i + 1)]);
    for (int i = 0; i < count; ++i) {
      mjtNum* pose = data.qpos + row[i];
      pose[0] = random.Uniform(-kCubeSpread, kCubeSpread);
      pose[1] = random.Uniform(-spread, spread) + kRowPitch * (i - (count - 1) / 2.0);
      pose[2] = kTableTop + kCubeDrop + half_height_;
      StoreYaw(random.Uniform(0, 2 * std::numbers::pi), pose + 3);
    }
  }

  [[nodiscard]] Outcome Score(const mjData& data) const override {
    const Eigen::Vector3d cube = VectorAt(data.geom_xpos, cube_);
    if (cube.z() > kSuccessHeight) return {.reward = 1, .success = true};
    const double reach = Closeness(10 * (cube - panda_.Hand(data)).norm());
    const double grasp = panda_.Grasps(data, Geoms::One(cube_)) ? kGraspReward : 0;
    return {.reward = static_cast<float>((reach + grasp) / kSuccessReward), .success = false};
  }

 private:
  const Panda panda_;
  const int cube_;
  const double half_height_;
  std::vector<int> addresses_;
};

absl::StatusOr<Spec> Compose(const Names& cubes) {
  ASSIGN_OR_RETURN(Spec scene, Arena("table"));
  PlaceTable(*scene, {0, 0, kTableTop}, {0.8, 0.8, 0.05});
  RETURN_IF_ERROR(AddPanda(*scene, kPandaBase));
  for (size_t i = 0; i < cubes.size(); ++i) {
    const Eigen::Vector3d size = Eigen::Vector3d::Constant(kSmallestCube);
    const Eigen::Vector3f primary = 0.08F + 0.72F * Eigen::Vector3f::Unit(i).array();
    mjsBody* body = cubes.size() == 1
                        ? AddShape(*scene, "world", cubes[i], mjGEOM_BOX, size, "red-wood.png")
                        : AddShape(*scene, "world", cubes[i], mjGEOM_BOX, size, "", primary);
    mjs_setName(mjs_addFreeJoint(body)->element, (cubes[i] + "_joint0").c_str());
  }
  return scene;
}

absl::Status Equip(const Names& cubes, const EnvironmentOptions& options, EnvironmentParts& parts) {
  Random random(DeriveSeed(options.seed, Stream::kPlacement));
  Eigen::Vector3d half_size;
  for (double& half : half_size) half = random.Uniform(kSmallestCube, kLargestCube);
  RETURN_IF_ERROR(ReadPlacement(options, {{"cube_half_size", {half_size.data(), 3}, 0.001, 0.2}}));
  for (const std::string& cube : cubes) Stretch(cube, half_size / kSmallestCube, parts);
  parts.task = std::make_unique<Lift>(*parts.model, cubes);
  return absl::OkStatus();
}

}  // namespace

TaskInfo LiftTask() {
  const Names cubes = {"cube"};
  return Describe({.name = "Lift",
                   .description = "A Panda arm lifts a cube from a table",
                   .compose = std::bind_front(Compose, cubes),
                   .equip = std::bind_front(Equip, cubes),
                   .roles = {{"cube", Role::kObject}},
                   .vigen_room = false});
}

TaskInfo LiftRedTask() {
  const Names cubes = {"red", "green", "blue"};
  return Describe({.name = "LiftRed",
                   .description = "It lifts the red one of three cubes, which takes colour",
                   .compose = std::bind_front(Compose, cubes),
                   .equip = std::bind_front(Equip, cubes),
                   .settings = {.quick = "{frames: 400000, eval_every: 50000}"},
                   .roles = {{"red", Role::kKept}, {"green", Role::kKept}, {"blue", Role::kKept}},
                   .vigen_room = false});
}

}  // namespace deguv
