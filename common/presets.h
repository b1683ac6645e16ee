// Named groups of settings. A preset gives sizes and rates; an algorithm is a row of parts.
#pragma once

#include <span>
#include <string>

#include "common/config.h"

namespace deguv {

struct NamedSettings {
  std::string name;
  std::string description;
  const char* yaml;  // Only what differs from Config's defaults.
};

std::span<const NamedSettings> Presets();
std::span<const NamedSettings> Algorithms();

}  // namespace deguv
