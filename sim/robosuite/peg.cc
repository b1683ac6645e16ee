// robosuite/TwoArmPegInHole: one arm holds a peg, and the other a plate with a hole. Defined by
// robosuite 1.4.0 in robosuite/environments/manipulation/two_arm_peg_in_hole.py.

#include <numbers>

#include "sim/robosuite/suite.h"

namespace deguv {
namespace {

using namespace robosuite;
using Eigen::Vector3d;

constexpr double kBaseDistance = 0.6;
constexpr double kThinnestPeg = 0.015;  // Radii.
constexpr double kThickestPeg = 0.03;
constexpr double kPegHalfLength = 0.13;
constexpr double kHoleOffset = 0.1;  // Along the plate's x.
constexpr double kTerms = 5;

class PegInHole final : public Task {
 public:
  explicit PegInHole(const mjModel& model)
      : pandas_{Panda(model, 0), Panda(model, 1)},
        peg_(IdOf(model, mjOBJ_BODY, "peg_main")),
        plate_(IdOf(model, mjOBJ_BODY, "hole_object")) {}

  void Reset(Random& random, mjData& data) override {
    for (const Panda& panda : pandas_) panda.Reset(random, data);
  }

  [[nodiscard]] Outcome Score(const mjData& data) const override {
    const Vector3d axis = RotationAt(data.xmat, peg_).col(2);
    const Vector3d to_plate = VectorAt(data.xpos, plate_) - VectorAt(data.xpos, peg_);
    const Vector3d to_hole = to_plate + kHoleOffset * RotationAt(data.xmat, plate_).col(0);
    const double along = to_hole.dot(axis);
    const double across = axis.cross(to_hole).norm();
    const double squareness = std::abs(axis.dot(RotationAt(data.xmat, plate_).col(2)));
    const bool success = across < 0.06 && along >= -0.12 && along <= 0.14 && squareness > 0.95;
    const double sum = (success ? 1 : 0) + Closeness(to_plate.norm()) + Closeness(across) +
                       Closeness(std::abs(along)) + squareness;
    return {.reward = static_cast<float>(sum / kTerms), .success = success};
  }

 private:
  const std::array<Panda, 2> pandas_;
  const int peg_, plate_;
};

absl::StatusOr<Spec> Compose() {
  ASSIGN_OR_RETURN(Spec scene, Arena("empty"));
  PlaceCamera(*scene, {1.066643, 0, 2.056339}, {0.653098, 0.271041, 0.271041, 0.653098});
  for (const int arm : {0, 1}) {
    const double side = arm == 0 ? -1 : 1;
    RETURN_IF_ERROR(AddPanda(*scene, {0, side * kBaseDistance, 0}, -side * std::numbers::pi / 2,
                             arm,
                             /*gripper=*/false));
  }
  mjsBody* peg = AddShape(*scene, "robot0_right_hand", "peg", mjGEOM_CYLINDER,
                          {kThinnestPeg, kPegHalfLength, 0}, "green-wood.png");
  Store({0, 0, kPegHalfLength}, peg->pos);
  mjsGeom* contact =
      mjs_asGeom(mjs_firstChild(peg, mjOBJ_GEOM, false));  // As robosuite's cylinders.
  contact->margin = 0.001;
  Store({1, 0.01, 0.001}, contact->friction);
  std::ranges::copy(std::array{0.01, 0.5}, contact->solref);
  ASSIGN_OR_RETURN(mjsBody * plate,
                   AddObject(*scene, "robot1_right_hand", "plate-with-hole", "hole"));
  Store({0.11, 0, 0.17}, plate->pos);
  std::ranges::copy(std::array{0.0, 0.0, 0.707, 0.707}, plate->quat);
  return scene;
}

absl::Status Equip(const EnvironmentOptions& options, EnvironmentParts& parts) {
  double radius =
      Random(DeriveSeed(options.seed, Stream::kPlacement)).Uniform(kThinnestPeg, kThickestPeg);
  RETURN_IF_ERROR(ReadPlacement(options, {{"peg_radius", {&radius, 1}, 0.001, 0.2}}));
  Stretch("peg", {radius / kThinnestPeg, radius / kThinnestPeg, 1}, parts);
  parts.task = std::make_unique<PegInHole>(*parts.model);
  for (const char* body : {"peg_main", "hole_object"})
    parts.held_objects.push_back(IdOf(*parts.model, mjOBJ_BODY, body));
  return absl::OkStatus();
}

}  // namespace

TaskInfo PegTask() {
  return Describe(
      {.name = "TwoArmPegInHole",
       .description = "Two of them bring a peg and a hole together",
       .compose = Compose,
       .equip = Equip,
       .settings =
           {.always = "depth_centre: 1.4",
            .quick = "{controller: osc_pose, turn_share: 0.4, frames: 250000, eval_every: 50000, "
                     "episode_frames: 100, long_episode_frames: 0, target_entropy: -0.3}"},
       .textures = {"green-wood.png"},
       .vigen_scenes = ViGenScenes::kPeg,
       .two_arms = true});
}

}  // namespace deguv
