// What an exported policy says of itself. docs/export.md lists the fields.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "media/shot.h"

namespace deguv {

struct Origin {
  std::string task, algorithm, preset;
  std::string id;  // The run's, in hexadecimal.
  int64_t seed = 0, frames = 0, updates = 0;
  double wall_seconds = 0;
};

struct Card {
  [[nodiscard]] int commands() const {
    return command_history ? rig.action_size() + rig.grippers() : 0;
  }
  [[nodiscard]] Framing framing() const { return {rig.camera, blend_depth, reads_depth}; }

  int image_size = 0, frame_stack = 0, action_repeat = 0;
  bool command_history = false, blend_depth = false, reads_depth = false;
  int proprioception = 0;
  Rig rig;
  Origin run;
};

// As JSON. The parsers refuse sizes that no configuration has.
std::string ToJson(const Card& card);
absl::StatusOr<Card> ParseCard(std::string_view json);
absl::StatusOr<Rig> ParseRig(std::string_view json);

}  // namespace deguv
