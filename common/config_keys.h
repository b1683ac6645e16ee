// The table of configuration keys.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/config.h"

namespace deguv {

struct ConfigKey {
  // Tells which release stored a configuration: it has the keys of one age and all before, and none
  // after. kLater came with 0.3.0, and kLatest with 0.4.0.
  enum Age : uint8_t { kAny, kFirst, kLater, kLatest };

  struct Allowed {
    double low = 0;  // Bounds a number, or each number of a list.
    double high = 0;
    std::vector<std::string> choices;  // For text; none means any.
  };

  // Parses `text`, checks its range and stores it.
  absl::Status Set(Config& config, std::string_view text) const;
  // The value as Set takes it, and as YAML.
  [[nodiscard]] std::string Text(const Config& config) const;
  [[nodiscard]] std::string Get(const Config& config) const;

  std::string name;
  std::variant<bool Config::*, int Config::*, int64_t Config::*, double Config::*,
               std::string Config::*, std::vector<int> Config::*>
      member;
  Allowed allowed;
  std::string help;
  bool may_change = false;  // Whether a run may resume with another value.
  Age age = kAny;
};

std::span<const ConfigKey> ConfigKeys();

// Ignores letter case, and reads '-' as '_'.
absl::StatusOr<const ConfigKey*> FindConfigKey(std::string_view name);

}  // namespace deguv
