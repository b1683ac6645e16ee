#include "sim/custom/reset.h"

#include <array>

namespace deguv::custom {
namespace {

constexpr double kHuge = 1e6;

using Draw = std::function<double(Random&)>;

// A number, [low, high], or {mean, deviation}. Null if it is not given.
Draw ReadDraw(const Field& field) {
  if (!field.given()) return {};
  if (field.is_map()) {
    field.Allow({"mean", "deviation"});
    return [mean = field["mean"].Number(-kHuge, kHuge),
            deviation = field["deviation"].Number(0, kHuge)](Random& random) {
      return mean + deviation * random.Normal();
    };
  }
  const std::vector<double> range = field.Numbers(field.is_list() ? 2 : 1);
  if (range.front() > range.back()) field.Fail("the lower end of a range comes first");
  return [low = range.front(), high = range.back()](Random& random) {
    return low == high ? low : random.Uniform(low, high);
  };
}

Placer ReadBody(const mjModel& model, const Field& name, const Field& pose) {
  const int body = Find(model, name, mjOBJ_BODY);
  const ptrdiff_t mocap = model.body_mocapid[body];
  const int joint = model.body_jntadr[body];
  if (mocap < 0 && (joint < 0 || model.jnt_type[joint] != mjJNT_FREE))
    name.Fail(name.Text(), " cannot be placed: it has no free joint, and is no mocap body");
  pose.Allow({"x", "y", "z", "yaw"});
  if (pose.failed()) return {};
  const std::array axes = {ReadDraw(pose["x"]), ReadDraw(pose["y"]), ReadDraw(pose["z"])};
  const int address = mocap < 0 ? model.jnt_qposadr[joint] : 0;
  return [=, yaw = ReadDraw(pose["yaw"])](Random& random, mjData& data) {
    mjtNum* position = mocap < 0 ? data.qpos + address : data.mocap_pos + 3 * mocap;
    mjtNum* rotation = mocap < 0 ? position + 3 : data.mocap_quat + 4 * mocap;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (axes[axis]) position[axis] = axes[axis](random);
    }
    if (!yaw) return;
    std::array<mjtNum, 4> turn{};
    StoreYaw(yaw(random), turn.data());
    mju_mulQuat(rotation, turn.data(), rotation);
  };
}

}  // namespace

std::vector<Placer> ReadReset(const mjModel& model, const Field& section) {
  section.Allow({"keyframe", "joints", "bodies"});
  std::vector<Placer> placers;
  if (section["keyframe"].given()) {
    placers.emplace_back([&model, key = Find(model, section["keyframe"], mjOBJ_KEY)](
                             Random&, mjData& data) { mj_resetDataKeyframe(&model, &data, key); });
  }
  for (const auto& [name, value] : section["joints"].Entries()) {
    const int joint = FindJoint(model, name);
    if (!value.given()) value.Fail("it needs a value");
    if (name.failed()) break;
    placers.emplace_back([at = model.jnt_qposadr[joint], draw = ReadDraw(value)](
                             Random& random, mjData& data) { data.qpos[at] = draw(random); });
  }
  for (const auto& [name, pose] : section["bodies"].Entries())
    placers.push_back(ReadBody(model, name, pose));
  return placers;
}

}  // namespace deguv::custom
