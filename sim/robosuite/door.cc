// robosuite/Door: turn the handle and open the door. Defined by robosuite 1.4.0 in
// robosuite/environments/manipulation/door.py.

#include <numbers>

#include "sim/robosuite/suite.h"

namespace deguv {
namespace {

using namespace robosuite;
using std::numbers::pi;

const Eigen::Vector3d kTableTop(-0.2, -0.35, 0.8);
constexpr double kDoorHalfHeight = 0.3;
constexpr double kOpenAngle = 0.3;
constexpr double kStageReward = 0.25;  // For reaching the handle, and again for turning it.

class Door final : public Task {
 public:
  // Unless it `stays`, each episode moves the door in the model.
  Door(mjModel& model, bool stays)
      : model_(model),
        panda_(model),
        stays_(stays),
        door_(IdOf(model, mjOBJ_BODY, "Door_object")),
        handle_(IdOf(model, mjOBJ_SITE, "Door_handle")),
        hinge_(AddressOf(model, "Door_hinge")),
        latch_(AddressOf(model, "Door_latch_joint")) {}

  void Reset(Random& random, mjData& data) override {
    panda_.Reset(random, data);
    if (stays_) return;
    const Eigen::Vector3d offset{random.Uniform(0.07, 0.09), random.Uniform(-0.01, 0.01),
                                 kDoorHalfHeight};
    Store(kTableTop + offset, model_.body_pos + 3 * door_);
    StoreYaw(-pi / 2 - random.Uniform(0, 0.25), model_.body_quat + 4 * door_);
  }

  [[nodiscard]] Outcome Score(const mjData& data) const override {
    if (data.qpos[hinge_] > kOpenAngle) return {.reward = 1, .success = true};
    const double reach =
        Closeness(10 * (VectorAt(data.site_xpos, handle_) - panda_.Hand(data)).norm());
    const double turn = std::min(1.0, std::abs(data.qpos[latch_]) / (pi / 2));
    return {.reward = static_cast<float>(kStageReward * (reach + turn)), .success = false};
  }

 private:
  mjModel& model_;
  const Panda panda_;
  const bool stays_;
  const ptrdiff_t door_;
  const int handle_, hinge_, latch_;
};

absl::StatusOr<Spec> Compose() {
  ASSIGN_OR_RETURN(Spec scene, Arena("table"));
  PlaceTable(*scene, kTableTop, {0.8, 0.3, 0.05});
  PlaceCamera(*scene, {0.598613, 0, 1.590350}, {0.638018, 0.304850, 0.304850, 0.638018});
  RETURN_IF_ERROR(AddPanda(*scene, kPandaBase));
  ASSIGN_OR_RETURN(mjsBody * door, AddObject(*scene, "world", "door_lock", "Door"));
  Store(kTableTop + Eigen::Vector3d(0.08, 0, kDoorHalfHeight), door->pos);
  StoreYaw(-pi / 2, door->quat);
  mjsJoint* hinge = mjs_asJoint(mjs_findElement(scene.get(), mjOBJ_JOINT, "Door_hinge"));
  hinge->frictionloss = 0;
  hinge->damping[0] = 0.1;
  return scene;
}

absl::Status Equip(const EnvironmentOptions& options, EnvironmentParts& parts) {
  mjModel& model = *parts.model;
  const ptrdiff_t door = IdOf(model, mjOBJ_BODY, "Door_object");
  RETURN_IF_ERROR(ReadPlacement(options, {{"door_pos", {model.body_pos + 3 * door, 3}, -10, 10},
                                          {"door_quat", {model.body_quat + 4 * door, 4}, -1, 1}}));
  parts.task = std::make_unique<Door>(model, /*stays=*/!options.placement.empty());
  return absl::OkStatus();
}

}  // namespace

TaskInfo DoorTask() {
  return Describe(
      {.name = "Door",
       .description = "It turns a handle and opens a door",
       .compose = Compose,
       .equip = Equip,
       .settings =
           {.always = "depth_centre: 1.1",
            .quick =
                "{controller: osc_pose, frames: 250000, eval_every: 50000, episode_frames: 120, "
                "long_episode_frames: 0, discount: 0.97, target_entropy: 0.15}"},
       .roles = {{"Door_MatDarkWood", Role::kObject}, {"Door_MatMetal", Role::kTrim}},
       .textures = {"dark-wood.png", "brass-ambra.png"}});
}

}  // namespace deguv
