// Named groups of settings. An algorithm is a row of parts; a preset gives them sizes and rates.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace deguv {

struct Preset {
  std::string name, description;
};

struct Algorithm {
  std::string name, description;
  std::string parts;  // YAML: what differs from DeGuV in every preset.
};

// Settings for the configurations in which every condition holds. "preset=paper,authors head=sac"
// is two conditions.
struct Rule {
  std::string_view when;
  const char* yaml;
};

std::span<const Preset> Presets();
// The condition under which a task's own `quick` settings apply.
std::string_view QuickCondition();
std::span<const Algorithm> Algorithms();
// They apply in order, to Config's defaults. Conditions see the earlier rules' results, and all
// that the task, the algorithm and the user set.
std::span<const Rule> PresetRules();

}  // namespace deguv
