// The options that set the configuration.
#pragma once

#include "cli/command.h"
#include "sim/experiment.h"

namespace deguv {

// Of KEY=VALUE.
absl::StatusOr<Settings::value_type> ParseAssignment(const std::string& assignment);

// --config and --set, and a flag of its own for each of the given keys.
class ConfigFlags {
 public:
  void Declare(Flags& flags, const std::vector<std::string>& keys);

  // As if by a last flag.
  void Add(std::string assignment) { assignments_.push_back(std::move(assignment)); }

  // `base` is overridden by the file, and that by the flags.
  [[nodiscard]] absl::StatusOr<Experiment> Resolve(Settings base = {}) const;

 private:
  std::string file_;
  std::vector<std::string> assignments_;
};

// For commands that draw a task and train nothing: every task at 84 x 84, in its own room.
inline Settings PlainPictures() {
  return {{"preset", "paper"}, {"setup", "robosuite"}, {"room", "robosuite"}};
}

}  // namespace deguv
