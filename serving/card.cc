#include "serving/card.h"

#include <nlohmann/json.hpp>

#include "common/status.h"

namespace deguv {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ActionPart, kind, size, step, speed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CameraModel, vertical_fov, aspect, typical_depth,
                                                moves, position, orientation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rig, control_rate, camera, actions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origin, task, algorithm, preset, id, seed, frames, updates,
                                   wall_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Card, image_size, frame_stack, action_repeat, command_history,
                                   blend_depth, reads_depth, proprioception, rig, run)

namespace {

constexpr size_t kLongestJson = 1 << 16;
constexpr int kMostNumbers = 1024;

absl::Status CheckRange(std::string_view name, double value, double low, double high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return Invalid(name, " is ", value, ", not from ", low, " to ", high);
}

absl::Status Check(const Rig& rig) {
  for (const ActionPart& part : rig.actions) {
    RETURN_IF_ERROR(
        CheckRange("an action's size", part.size, 1, part.kind == "gripper" ? 1 : kMostNumbers));
    RETURN_IF_ERROR(CheckRange("an action's speed", part.speed, -1e6, 1e6));
  }
  RETURN_IF_ERROR(CheckRange("the number of actions", rig.action_size(), 1, kMostNumbers));
  RETURN_IF_ERROR(CheckRange("control_rate", rig.control_rate, rig.grippers() > 0 ? 1e-3 : 0, 1e6));
  RETURN_IF_ERROR(CheckRange("vertical_fov", rig.camera.vertical_fov, 0, 179));
  RETURN_IF_ERROR(CheckRange("typical_depth", rig.camera.typical_depth, 0, 100));
  return CheckRange("aspect", rig.camera.aspect, 1e-2, 1e2);
}

absl::Status Check(const Card& card) {
  RETURN_IF_ERROR(CheckRange("image_size", card.image_size, 1, 256));
  RETURN_IF_ERROR(CheckRange("frame_stack", card.frame_stack, 1, 8));
  RETURN_IF_ERROR(CheckRange("action_repeat", card.action_repeat, 1, 50));
  RETURN_IF_ERROR(CheckRange("proprioception", card.proprioception, 0, 1e6));
  return Check(card.rig);
}

template <typename T>
absl::StatusOr<T> Parse(std::string_view json) {
  if (json.size() > kLongestJson) return Invalid("it is longer than 64 KiB");
  try {
    T value = nlohmann::json::parse(json).get<T>();
    RETURN_IF_ERROR(Check(value));
    return value;
  } catch (const nlohmann::json::exception& error) {
    return Invalid(error.what());
  }
}

}  // namespace

std::string ToJson(const Card& card) {
  return nlohmann::json(card).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

absl::StatusOr<Card> ParseCard(std::string_view json) { return Parse<Card>(json); }
absl::StatusOr<Rig> ParseRig(std::string_view json) { return Parse<Rig>(json); }

}  // namespace deguv
