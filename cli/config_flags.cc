#include "cli/config_flags.h"

#include "common/config_keys.h"
#include "common/files.h"

namespace deguv {
namespace {

constexpr int64_t kLargestFile = 1 << 20;

}  // namespace

absl::StatusOr<Settings::value_type> ParseAssignment(const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) return Invalid("--set needs KEY=VALUE, not '", assignment, "'");
  return std::pair(assignment.substr(0, equals), assignment.substr(equals + 1));
}

void ConfigFlags::Declare(Flags& flags, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    flags.Each(
        "--" + key,
        [this, key](const std::string& value) {
          assignments_.push_back(absl::StrCat(key, "=", value));
        },
        (*FindConfigKey(key))->help);
  }
  flags.Text("--config", file_, "A YAML file of keys and values; `deguv list --keys` names them");
  flags.Each(
      "--set", [this](const std::string& assignment) { assignments_.push_back(assignment); },
      "KEY=VALUE, overriding the preset and the file; may be repeated");
}

absl::StatusOr<Experiment> ConfigFlags::Resolve(Settings base) const {
  if (!file_.empty()) {
    ASSIGN_OR_RETURN(const std::string yaml, ReadFile(file_, kLargestFile));
    ASSIGN_OR_RETURN(const Settings settings, Within(file_, ParseSettings(yaml)));
    base.insert(base.end(), settings.begin(), settings.end());
  }
  for (const std::string& assignment : assignments_) {
    ASSIGN_OR_RETURN(base.emplace_back(), ParseAssignment(assignment));
  }
  return Experiment::Make(std::move(base));
}

}  // namespace deguv
