#include "common/config.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/config_check.h"
#include "common/config_keys.h"
#include "common/presets.h"
#include "common/status.h"
#include "common/yaml.h"

namespace deguv {
namespace {

absl::StatusOr<std::string> AsText(const YAML::Node& value) {
  if (value.IsNull() || value.IsScalar()) return value.Scalar();
  std::vector<std::string> items;
  for (const auto& item : value) {
    if (value.IsMap() || !item.IsScalar()) return Invalid("expected a value or a list of numbers");
    items.push_back(item.Scalar());
  }
  return absl::StrCat("[", absl::StrJoin(items, ","), "]");
}

absl::Status Apply(const Settings& settings, Config& config) {
  for (const auto& [name, value] : settings) {
    ASSIGN_OR_RETURN(const ConfigKey* key, FindConfigKey(name));
    RETURN_IF_ERROR(key->Set(config, value));
  }
  return absl::OkStatus();
}

bool SetsBudget(const Settings& settings) {
  return std::ranges::any_of(settings, [](const auto& setting) {
    const auto key = FindConfigKey(setting.first);
    return key.ok() && ((*key)->name == "frames" || (*key)->name == "minutes");
  });
}

bool Holds(std::string_view conditions, const Config& config) {
  for (const std::string_view condition : absl::StrSplit(conditions, ' ', absl::SkipEmpty())) {
    const std::vector<std::string_view> words = absl::StrSplit(condition, absl::ByAnyChar("=,"));
    if (std::find(words.begin() + 1, words.end(), (*FindConfigKey(words[0]))->Text(config)) ==
        words.end())
      return false;
  }
  return true;
}

// What overrides the preset's rules, in order.
absl::StatusOr<Settings> Overrides(const Settings& settings, const TaskSettings& task) {
  ASSIGN_OR_RETURN(const Config named, NamedConfig(settings));
  Settings all;
  const auto algorithm = std::ranges::find(Algorithms(), named.algorithm, &Algorithm::name);
  const bool small = Holds(QuickCondition(), named);
  for (const std::string& yaml : {task.always, small ? task.quick : "", algorithm->parts}) {
    ASSIGN_OR_RETURN(const Settings part, ParseSettings(yaml));
    all.insert(all.end(), part.begin(), part.end());
  }
  if (SetsBudget(settings)) all.emplace_back("frames", "0");
  all.insert(all.end(), settings.begin(), settings.end());
  return all;
}

void CompleteEarlierRelease(const std::set<const ConfigKey*>& given, Settings& settings) {
  for (const ConfigKey::Age then : {ConfigKey::kFirst, ConfigKey::kLater}) {
    const auto as_then = [&](const ConfigKey& key) {
      return key.age == ConfigKey::kAny || given.contains(&key) == (key.age <= then);
    };
    if (!std::ranges::all_of(ConfigKeys(), as_then)) continue;
    for (const ConfigKey& key : ConfigKeys()) {
      if (key.age > then) settings.emplace_back(key.name, key.Text(Config()));
    }
  }
}

}  // namespace

absl::StatusOr<Settings> ParseSettings(const std::string& yaml) {
  ASSIGN_OR_RETURN(const std::vector<YAML::Node> documents, LoadYaml(yaml));
  Settings settings;
  std::set<const ConfigKey*> seen;
  for (const YAML::Node& document : documents) {
    if (!document.IsNull() && !document.IsMap()) return Invalid("expected lines of 'key: value'");
    for (const auto& entry : document) {
      const std::string line = absl::StrCat("line ", entry.first.Mark().line + 1);
      ASSIGN_OR_RETURN(const ConfigKey* key, Within(line, FindConfigKey(entry.first.Scalar())));
      if (!seen.insert(key).second) return Invalid(line, ": ", key->name, " is set twice");
      ASSIGN_OR_RETURN(std::string value, Within(line + ": " + key->name, AsText(entry.second)));
      Config scratch;
      RETURN_IF_ERROR(Within(line, key->Set(scratch, value)));
      settings.emplace_back(key->name, std::move(value));
    }
  }
  CompleteEarlierRelease(seen, settings);
  return settings;
}

absl::StatusOr<Config> NamedConfig(const Settings& settings) {
  Config named;
  RETURN_IF_ERROR(Apply(settings, named));
  return named;
}

absl::StatusOr<Config> MakeConfig(const Settings& settings, const TaskSettings& task) {
  ASSIGN_OR_RETURN(const Settings overrides, Overrides(settings, task));
  ASSIGN_OR_RETURN(Config config, NamedConfig(overrides));
  for (const Rule& rule : PresetRules()) {
    if (!Holds(rule.when, config)) continue;
    ASSIGN_OR_RETURN(const Settings values, ParseSettings(rule.yaml));
    RETURN_IF_ERROR(Apply(values, config));
    RETURN_IF_ERROR(Apply(overrides, config));
  }
  RETURN_IF_ERROR(CheckConfig(config));
  return config;
}

absl::StatusOr<Config> ParseConfig(const std::string& yaml) {
  ASSIGN_OR_RETURN(const Settings settings, ParseSettings(yaml));
  return MakeConfig(settings);
}

std::string ToYaml(const Config& config) {
  std::string yaml;
  for (const ConfigKey& key : ConfigKeys()) {
    absl::StrAppend(&yaml, key.name, ": ", key.Get(config), "  # ", key.help, "\n");
  }
  return yaml;
}

std::vector<std::string> ExperimentDifferences(const Config& stored, const Config& wanted) {
  std::vector<std::string> differences;
  for (const ConfigKey& key : ConfigKeys()) {
    if (!key.may_change && key.Get(stored) != key.Get(wanted)) {
      differences.push_back(
          absl::StrCat(key.name, " is ", key.Get(stored), ", not ", key.Get(wanted)));
    }
  }
  return differences;
}

}  // namespace deguv
