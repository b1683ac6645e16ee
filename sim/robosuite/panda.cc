#include "sim/robosuite/panda.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "sim/control/actuators.h"
#include "sim/control/operational_space.h"

namespace deguv::robosuite {
namespace {

using std::numbers::pi;

constexpr std::array<double, 7> kRestingAngles = {0, pi / 16, 0, -5 * pi / 6, 0, pi - 0.2, pi / 4};
constexpr double kAngleNoise = 0.02;
constexpr double kRestingFinger = 0.020833;
constexpr double kFingerTravel = 0.04;
constexpr double kClosingSeconds = 0.4;

}  // namespace

Panda::Panda(const mjModel& model, int index)
    : first_joint_(IdOf(model, mjOBJ_JOINT, absl::StrCat("robot", index, "_joint1"))),
      first_position_(model.jnt_qposadr[first_joint_]),
      hand_(IdOf(model, mjOBJ_SITE, absl::StrCat("gripper", index, "_grip_site"))),
      first_finger_motor_(
          mj_name2id(&model, mjOBJ_ACTUATOR,
                     absl::StrCat("gripper", index, "_gripper_finger_joint1").c_str())) {
  for (int finger = 1; finger <= 2 && first_finger_motor_ >= 0; ++finger) {
    pads_.push_back(Geoms::One(IdOf(
        model, mjOBJ_GEOM, absl::StrCat("gripper", index, "_finger", finger, "_pad_collision"))));
  }
}

void Panda::Reset(Random& random, mjData& data) const {
  mjtNum* position = data.qpos + first_position_;
  for (const double angle : kRestingAngles) *position++ = angle + kAngleNoise * random.Normal();
  if (pads_.empty()) return;
  position[0] = kRestingFinger;
  position[1] = -kRestingFinger;
}

void Panda::AddControllers(const Config& config, EnvironmentParts& parts) const {
  std::vector<int> joints(kRestingAngles.size());
  std::iota(joints.begin(), joints.end(), first_joint_);
  parts.controllers.push_back(std::make_unique<OperationalSpace>(
      Arm(*parts.model, joints), HandSettings{.site = hand_}, config));
  if (pads_.empty()) return;
  const std::vector<Gripper::Finger> fingers = {{first_finger_motor_, kFingerTravel, 0},
                                                {first_finger_motor_ + 1, -kFingerTravel, 0}};
  parts.controllers.push_back(std::make_unique<Gripper>(*parts.model, fingers, kClosingSeconds));
}

bool Panda::Grasps(const mjData& data, const Geoms& object) const {
  return std::ranges::all_of(pads_, [&](const Geoms& pad) { return Touch(data, pad, object); });
}

}  // namespace deguv::robosuite
