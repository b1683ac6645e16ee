#include "common/config.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "common/config_keys.h"
#include "common/presets.h"
#include "common/status.h"
#include "common/yaml.h"

namespace deguv {
namespace {

// Convolutions and matrix products index with 32 bits.
constexpr int64_t kMostElements = int64_t{1} << 30;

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

absl::Status ApplyYaml(const std::string& yaml, Config& config) {
  ASSIGN_OR_RETURN(const Settings settings, ParseSettings(yaml));
  return Apply(settings, config);
}

absl::Status ApplyNamed(std::span<const NamedSettings> table, const std::string& name,
                        Config& config) {
  return ApplyYaml(std::ranges::find(table, name, &NamedSettings::name)->yaml, config);
}

bool SetsBudget(const Settings& settings) {
  return std::ranges::any_of(settings, [](const auto& setting) {
    const auto key = FindConfigKey(setting.first);
    return key.ok() && ((*key)->name == "frames" || (*key)->name == "minutes");
  });
}

absl::Status CheckNetworks(const Config& c) {
  if (c.masker_kernels.size() != c.masker_channels.size() + 1) {
    return Invalid("masker_kernels needs one number more than masker_channels");
  }
  if (std::ranges::any_of(c.masker_kernels, [](int kernel) { return kernel % 2 == 0; })) {
    return Invalid("masker_kernels must be odd, so that the mask has the picture's size");
  }
  const size_t layers = c.encoder_channels.size();
  if (layers == 0 || c.encoder_kernels.size() != layers || c.encoder_strides.size() != layers) {
    return Invalid(
        "encoder_channels, encoder_kernels and encoder_strides need one number each "
        "for every layer, and there must be a layer");
  }
  int64_t size = c.image_size;
  for (size_t i = 0; i < layers; ++i) {
    if (size < c.encoder_kernels[i]) {
      return Invalid("image_size ", c.image_size, " is too small for encoder layer ", i + 1);
    }
    size = (size - c.encoder_kernels[i]) / c.encoder_strides[i] + 1;
  }
  const int64_t features = size * size * c.encoder_channels.back();
  if (features * std::max(2 * c.batch_size, c.projection_size) > kMostElements) {
    return Invalid("the encoder's ", features,
                   " features times the batch or the projection pass "
                   "the limit of ",
                   kMostElements, " numbers; lower image_size or batch_size");
  }
  if (c.log_std_min >= c.log_std_max) return Invalid("log_std_min must be below log_std_max");
  return absl::OkStatus();
}

absl::Status Check(const Config& c) {
  RETURN_IF_ERROR(CheckNetworks(c));
  if (c.frames == 0 && c.minutes == 0) return Invalid("frames or minutes must be above 0");
  if (c.real_time && (c.lockstep || !c.free_running || c.environments > 1))
    return Invalid("real_time needs free_running, no lockstep, and one environment in each actor");
  if (c.lockstep && c.free_running) return Invalid("lockstep and free_running exclude each other");
  if (c.shift >= c.image_size) return Invalid("shift must be below image_size");
  if (c.auxiliary_loss != "none" && c.strong_augmentation == "none") {
    return Invalid("auxiliary_loss ", c.auxiliary_loss, " needs a strong_augmentation");
  }
  return absl::OkStatus();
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
  return settings;
}

absl::StatusOr<Config> NamedConfig(const Settings& settings) {
  Config named;
  RETURN_IF_ERROR(Apply(settings, named));
  return named;
}

absl::StatusOr<Config> MakeConfig(const Settings& settings, const TaskSettings& task) {
  ASSIGN_OR_RETURN(const Config named, NamedConfig(settings));
  Config config;
  RETURN_IF_ERROR(ApplyNamed(Presets(), named.preset, config));
  RETURN_IF_ERROR(ApplyNamed(Algorithms(), named.algorithm, config));
  RETURN_IF_ERROR(ApplyYaml(task.always, config));
  if (named.preset == "quick") RETURN_IF_ERROR(ApplyYaml(task.quick, config));
  if (named.real_time || config.real_time)
    RETURN_IF_ERROR(ApplyYaml("{environments: 1, free_running: true}", config));
  if (SetsBudget(settings)) config.frames = 0;
  RETURN_IF_ERROR(Apply(settings, config));
  RETURN_IF_ERROR(Check(config));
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
