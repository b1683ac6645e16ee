#include "sim/custom/controls.h"

#include <set>

#include "sim/control/actuators.h"
#include "sim/control/joint_speed.h"
#include "sim/control/operational_space.h"

namespace deguv::custom {
namespace {

constexpr double kLeast = 1e-4;
constexpr double kMost = 1e4;

class Reader {
 public:
  explicit Reader(const mjModel& model) : model_(model) {}

  Controls::Maker ReadGripper(const Field& section) {
    section.Allow({"actuators", "open", "closed", "seconds"});
    const std::vector<int> actuators = ClaimActuators(section["actuators"]);
    const std::vector<double> open = section["open"].Numbers(actuators.size());
    const std::vector<double> closed = section["closed"].Numbers(actuators.size());
    std::vector<Gripper::Finger> fingers(actuators.size());
    for (size_t i = 0; i < fingers.size(); ++i) fingers[i] = {actuators[i], open[i], closed[i]};
    return [fingers, seconds = section["seconds"].Number(kLeast, kMost, 0.4)](mjModel& model,
                                                                              const Config&) {
      return std::make_unique<Gripper>(model, fingers, seconds);
    };
  }

  Controls::Maker ReadController(const Field& section, Controls& controls) {
    const std::string type =
        section["type"].Choice({"operational_space", "joint_velocity", "actuators"});
    if (type == "operational_space") {
      ++controls.hands;
      return ReadHand(section);
    }
    if (type == "joint_velocity") return ReadServos(section, controls.other_actions);
    section.Allow({"type", "actuators"});
    const std::vector<int> actuators = ClaimActuators(section["actuators"]);
    controls.other_actions += static_cast<int>(actuators.size());
    return [=](mjModel& model, const Config&) {
      return std::make_unique<DirectControl>(model, actuators);
    };
  }

 private:
  Controls::Maker ReadHand(const Field& section) {
    section.Allow({"type", "joints", "site", "max_shift", "max_turn", "stiffness"});
    const std::vector<int> joints = ClaimJoints(section["joints"]);
    HandSettings hand{.site = Find(model_, section["site"], mjOBJ_SITE)};
    hand.longest_shift = section["max_shift"].Number(kLeast, kMost, hand.longest_shift);
    hand.longest_turn = section["max_turn"].Number(kLeast, kMost, hand.longest_turn);
    hand.stiffness = section["stiffness"].Number(kLeast, kMost, hand.stiffness);
    if (!section.failed() && model_.body_rootid[model_.site_bodyid[hand.site]] !=
                                 model_.body_rootid[model_.jnt_bodyid[joints[0]]])
      section["site"].Fail("it is not on the arm that those joints move");
    return [=](mjModel& model, const Config& config) {
      return std::make_unique<OperationalSpace>(Arm(model, joints), hand, config);
    };
  }

  Controls::Maker ReadServos(const Field& section, int& actions) {
    section.Allow({"type", "joints", "max_speed", "max_acceleration"});
    const std::vector<int> joints = ClaimJoints(section["joints"]);
    JointSpeedSettings servos;
    servos.speed = section["max_speed"].Number(kLeast, kMost, servos.speed);
    servos.acceleration = section["max_acceleration"].Number(kLeast, kMost, servos.acceleration);
    for (const ptrdiff_t joint : joints) {
      const mjtNum* range = model_.jnt_range + 2 * joint;
      servos.bounds.push_back(model_.jnt_limited[joint] ? std::pair(range[0], range[1])
                                                        : std::pair(-1e9, 1e9));
    }
    actions += static_cast<int>(joints.size());
    return [=](mjModel& model, const Config&) {
      return std::make_unique<JointSpeed>(model, Arm(model, joints), servos);
    };
  }

  void Claim(const Field& name, int actuator) {
    if (!claimed_.insert(actuator).second) name.Fail(name.Text(), " is driven twice");
  }

  std::vector<int> ClaimActuators(const Field& names) {
    std::vector<int> actuators;
    for (const Field& name : names.Items())
      Claim(name, actuators.emplace_back(Find(model_, name, mjOBJ_ACTUATOR)));
    if (actuators.empty()) names.Fail("it needs at least one");
    return actuators;
  }

  std::vector<int> ClaimJoints(const Field& names) {
    std::vector<int> joints;
    for (const Field& name : names.Items()) {
      const int joint = FindJoint(model_, name);
      const int motor = Arm::MotorOf(model_, joint);
      if (motor < 0 || model_.actuator_dyntype[motor] != mjDYN_NONE ||
          model_.actuator_gaintype[motor] != mjGAIN_FIXED)
        name.Fail(name.Text(), " needs a motor or a servo of its own");
      Claim(name, motor);
      if (!name.failed()) joints.push_back(joint);
    }
    if (joints.empty() || joints.size() > Arm::kMostJoints)
      names.Fail("a controller takes from 1 to ", Arm::kMostJoints);
    return joints;
  }

  const mjModel& model_;
  std::set<int> claimed_;
};

}  // namespace

int Controls::ActionSize(const Config& config) const {
  return hands * OperationalSpace::ActionSize(config) + other_actions + grippers;
}

Controls ReadControls(const mjModel& model, const Field& controllers, const Field& grippers) {
  if (controllers.Items().empty()) controllers.Fail("it is missing");
  for (int id = 0; id < model.nactuator; ++id) {
    if (model.actuator_ctrlnum[id] != 1 || model.actuator_outnum[id] != 1)
      controllers.Fail("the actuator '", NameOf(model, mjOBJ_ACTUATOR, id),
                       "' does not have one control and one force");
  }
  Reader reader(model);
  Controls controls;
  for (const Field& section : controllers.Items())
    controls.makers.push_back(reader.ReadController(section, controls));
  for (const Field& section : grippers.Items()) {
    controls.makers.push_back(reader.ReadGripper(section));
    ++controls.grippers;
  }
  return controls;
}

}  // namespace deguv::custom
