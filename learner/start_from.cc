#include "learner/start_from.h"

#include "common/config_keys.h"
#include "common/status.h"
#include "learner/checkpoint.h"

namespace deguv {
namespace {

constexpr std::array kMustAgree = {
    "image_size", "blend_depth",        "frame_stack",       "command_history", "action_repeat",
    "masker",     "depth_encoding",     "depth_centre",      "depth_scale",     "depth_limit",
    "encoder",    "encoder_input",      "colour_offset",     "input_offset",    "encoder_strides",
    "head",       "encoder_final_relu", "hidden_layer_norm", "log_std_min",     "log_std_max",
    "crop",       "vit_heads",          "hidden_sizes",      "masker_channels", "encoder_channels"};

absl::Status Start(const Config& config, Agent& agent) {
  const Path source = config.start_from;
  std::error_code unknown;
  ASSIGN_OR_RETURN(const Checkpoint earlier,
                   is_directory(source, unknown) ? LoadCheckpoint(source) : ReadCheckpoint(source));
  std::string settings;
  for (const char* name : kMustAgree) {
    const ConfigKey& key = **FindConfigKey(name);
    if (key.Text(earlier.config) != key.Text(config))
      absl::StrAppend(&settings, " --set '", name, "=", key.Text(earlier.config), "'");
  }
  if (!settings.empty()) return Refused("that run's weights need", settings);
  NamedTensors networks = agent.State();
  std::erase_if(networks, [](const auto& entry) {
    return entry.first == "updates" || entry.first.starts_with("adam/");
  });
  return Within("that run has other networks or actions", CopyTensors(earlier.tensors, networks));
}

}  // namespace

absl::Status StartFromEarlierRun(const Config& config, Agent& agent) {
  return Within("start_from", Start(config, agent));
}

}  // namespace deguv
