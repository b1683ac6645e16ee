// The colours of color_easy and color_hard.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "common/files.h"
#include "sim/environment.h"

namespace deguv::dmc {

struct Palette {
  Eigen::Vector3f dark_floor, light_floor, body, sky;
};

// The suite's own.
Palette UsualPalette();

// A hundred, spread about the usual one as DMC-GB's are.
std::vector<Palette> DrawPalettes(bool hard, Appearances appearances);

// DMC-GB's, from MODE.pt somewhere below the folder. Nothing in the file is executed.
absl::StatusOr<std::vector<Palette>> ReadPalettes(const Path& folder, const std::string& mode);

}  // namespace deguv::dmc
