// robosuite/NutAssemblyRound: put the round nut on its peg. Defined by robosuite 1.4.0 in
// robosuite/environments/manipulation/nut_assembly.py.

#include <numbers>

#include "sim/robosuite/suite.h"

namespace deguv {
namespace {

using namespace robosuite;

constexpr double kTableTop = 0.82;
constexpr double kStartHeight = 0.89;
constexpr double kParked = 10;  // On every axis: the square nut falls from there, out of view.
constexpr double kLiftedHeight = 0.995;
constexpr double kOnPegRadius = 0.03;
constexpr double kOnPegHeight = kTableTop + 0.05;
constexpr double kReach = 0.1, kGrasp = 0.35, kLift = 0.15, kHover = 0.2;  // Rewards.

class Nut final : public Task {
 public:
  explicit Nut(const mjModel& model)
      : panda_(model),
        nut_(IdOf(model, mjOBJ_BODY, "RoundNut_object")),
        geoms_(Geoms::Below(model, nut_)),
        handle_(IdOf(model, mjOBJ_SITE, "RoundNut_handle_site")),
        address_(AddressOf(model, "RoundNut_joint0")),
        parked_(IdOf(model, mjOBJ_BODY, "SquareNut_object")),
        peg_(IdOf(model, mjOBJ_BODY, "peg2")) {}

  void Reset(Random& random, mjData& data) override {
    panda_.Reset(random, data);
    mjtNum* pose = data.qpos + address_;
    Store({random.Uniform(-0.115, -0.11), random.Uniform(-0.225, -0.11), kStartHeight}, pose);
    StoreYaw(random.Uniform(0, 2 * std::numbers::pi), pose + 3);
  }

  [[nodiscard]] Outcome Score(const mjData& data) const override {
    const Eigen::Vector3d nut = VectorAt(data.xpos, nut_);
    const Eigen::Vector2d off_peg = (nut - VectorAt(data.xpos, peg_)).head<2>();
    const bool let_go = Closeness(10 * (nut - panda_.Hand(data)).norm()) < 0.6;
    if (off_peg.cwiseAbs().maxCoeff() < kOnPegRadius && nut.z() < kOnPegHeight && let_go)
      return {.reward = 1, .success = true};

    const double reach =
        Closeness(10 * (VectorAt(data.site_xpos, handle_) - panda_.Hand(data)).norm());
    // robosuite takes the higher nut, so the parked one counts while it falls.
    const double height = std::max(nut.z(), VectorAt(data.xpos, parked_).z());
    const double lift = panda_.Grasps(data, geoms_)
                            ? kGrasp + kLift * Closeness(15 * std::max(0.0, kLiftedHeight - height))
                            : 0;
    const double hover = lift + kHover * Closeness(10 * off_peg.norm());
    return {.reward = static_cast<float>(std::max(kReach * reach, hover)), .success = false};
  }

 private:
  const Panda panda_;
  const int nut_;
  const Geoms geoms_;
  const int handle_, address_, parked_, peg_;
};

absl::StatusOr<Spec> Compose() {
  ASSIGN_OR_RETURN(Spec scene, Arena("pegs"));
  PlaceTable(*scene, {0, 0, kTableTop}, {0.8, 0.8, 0.05});
  RETURN_IF_ERROR(AddPanda(*scene, kPandaBase));
  for (const auto& [file, name] :
       {std::pair("square-nut", "SquareNut"), std::pair("round-nut", "RoundNut")}) {
    ASSIGN_OR_RETURN(mjsBody * nut, AddObject(*scene, "world", file, name));
    mjsJoint* joint = mjs_addFreeJoint(nut);
    mjs_setName(joint->element, absl::StrCat(name, "_joint0").c_str());
    joint->damping[0] = 0.0005;
    nut->sleep = mjSLEEP_NEVER;
  }
  mjsBody* parked = mjs_findBody(scene.get(), "SquareNut_object");
  Store(Eigen::Vector3d::Constant(kParked), parked->pos);
  // Once it lies still, its contacts with the floor need not be solved.
  parked->sleep = mjSLEEP_ALLOWED;
  scene->option.enableflags |= mjENBL_SLEEP;
  return scene;
}

absl::Status Equip(const EnvironmentOptions& options, EnvironmentParts& parts) {
  parts.task = std::make_unique<Nut>(*parts.model);
  return ReadPlacement(options, {});
}

}  // namespace

TaskInfo NutTask() {
  return Describe(
      {.name = "NutAssemblyRound",
       .description = "It puts a round nut on a peg",
       .compose = Compose,
       .equip = Equip,
       .settings =
           {.quick = "{controller: osc_pose, turn_share: 0.1, frames: 300000, eval_every: 50000, "
                     "episode_frames: 120, discount: 0.97, target_entropy: 0.3}"},
       .roles = {{"smetal", Role::kTrim}, {"bmetal", Role::kSecondTrim}},
       .textures = {"steel-scratched.png", "brass-ambra.png"},
       .vigen_scenes = ViGenScenes::kNut});
}

}  // namespace deguv
