// The options of commands that show a camera's pictures to an exported policy.
#pragma once

#include "cli/command.h"
#include "serving/card.h"

namespace deguv {

struct PolicyFlags {
  void Declare(Flags& flags) {
    flags.Required("FILE", file, "A policy from `deguv export`");
    flags.Real("--depth-offset", depth_offset, -1, 1,
               "Metres to take off the camera's depth, as `deguv calibrate` reports");
  }

  [[nodiscard]] Framing FramingOf(const Card& card) const {
    Framing framing = card.framing();
    framing.depth_offset = depth_offset;
    return framing;
  }

  std::string file;
  double depth_offset = 0;
};

}  // namespace deguv
