#include "common/config_keys.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/presets.h"
#include "common/status.h"
#include "common/text.h"
#include "yaml-cpp/yaml.h"

namespace deguv {
namespace {

using Allowed = ConfigKey::Allowed;
constexpr size_t kLongestList = 16;

Allowed OneOf(std::vector<std::string> choices) { return {.choices = std::move(choices)}; }

#define KEY(name) #name, &Config::name

// The run, and the world that it sees.
std::vector<ConfigKey> SettingKeys() {
  constexpr bool kMayChange = true;
  // clang-format off
  return {
    {KEY(task), {}, "A task that `deguv list` names, or the path of a task file"},
    {KEY(algorithm), OneOf(NamesOf(Algorithms())), "The algorithm"},
    {KEY(preset), OneOf(NamesOf(Presets())), "The sizes and rates that other keys start from"},
    {KEY(seed), {0, 4294967295}, "Seeds the weights, the episodes and every draw of the update"},
    {KEY(lockstep), {}, "Make actors and learner take turns, so that a seed gives the same weights bit for bit"},

    {KEY(frames), {0, 1e12}, "Stop after this many control steps; 0 for no limit", kMayChange},
    {KEY(minutes), {0, 1e7}, "Stop after this much training time in all; 0 for no limit", kMayChange},
    {KEY(device), OneOf({"auto", "cpu", "cuda"}), "Where the learner computes", kMayChange},
    {KEY(precision), OneOf({"auto", "fp32", "bf16"}), "Of convolutions and matrix products; auto takes bf16 where the hardware has it", kMayChange},
    {KEY(gpu_fusion), {}, "On a GPU, fuse the convolutions and replay the update as a CUDA graph; false for plain operations", kMayChange},
    {KEY(threads), {0, 1024}, "The learner's CPU threads; 0 chooses by the size of the update", kMayChange},
    {KEY(environments), {1, 256}, "Environments in each actor", kMayChange},
    {KEY(credit_window), {1, 1e8}, "Transitions by which actors may run ahead of the updates", kMayChange},
    {KEY(free_running), {}, "Let actors run without waiting for updates; update_ratio is then a ceiling", kMayChange},
    {KEY(resident_transitions), {0, 1e9}, "Transitions in the learner's memory, a rotating sample if fewer than the replay's; 0 for all that fit", kMayChange},
    {KEY(rotation), {0.01, 1e4}, "Transitions of that sample that each update replaces", kMayChange},
    {KEY(publish_every), {1, 1e6}, "Updates between broadcasts of the weights", kMayChange},
    {KEY(checkpoint_minutes), {0.001, 1e4}, "Time between checkpoints", kMayChange},
    {KEY(eval_every), {0, 1e12}, "Frames between evaluations during training; 0 for none", kMayChange},
    {KEY(eval_episodes), {1, 1e4}, "Episodes per mode in those, on the validation appearances", kMayChange},
    {KEY(final_episodes), {1, 1e4}, "Episodes per mode in the closing evaluation", kMayChange},
    {KEY(appearances), OneOf({"test", "validation"}), "Textures, backgrounds and seeds of the closing evaluation; tune on validation", kMayChange},

    {KEY(rl_vigen), {}, "A copy of RL-ViGen, for its textures and videos in the robosuite tasks' test appearances", kMayChange},
    {KEY(dmc_gb), {}, "A copy of DMC-GB or of its data folder, for its colours and videos", kMayChange},
    {KEY(davis), {}, "A copy of DAVIS 2017, for the backgrounds of distracting_cs", kMayChange},
    {KEY(texture_folder), {}, "Images of your own, for the textures of easy, medium and hard", kMayChange},
    {KEY(video_folder), {}, "Videos of your own, for every mode that plays one", kMayChange},
    {KEY(intensity), {0, 1}, "Of distracting_cs", kMayChange},

    {KEY(room), OneOf({"robosuite", "rl_vigen"}), "RL-ViGen trains Door, Nut and Peg with a wooden floor and cream walls"},
    {KEY(reward), OneOf({"dense", "sparse"}), "Of ur5/VisualReacher"},
    {KEY(real_time), {}, "Let the world move on with the clock, under the last action, while the policy thinks"},
    {KEY(depth_noise), {0, 10}, "Train with a stereo camera's faults; 1 is as in the mode depth-noise"},
    {KEY(camera_shift), {0, 10}, "Move the camera of each training episode by up to this many metres along each axis"},
    {KEY(camera_turn), {0, 3.2}, "Turn it by up to this many radians"},
    {KEY(camera_zoom), {0, 90}, "Change its field of view by up to this many degrees"},
    {KEY(latency), {0, 10}, "Delay the actions of each training episode by up to this many seconds"},
    {KEY(dynamics_spread), {0, 10}, "Multiply or divide its masses, friction and damping by up to 1 plus this"},

    {KEY(controller), OneOf({"osc_pose", "osc_position"}), "For arms; with osc_position the hand keeps its orientation"},
    {KEY(image_size), {8, 256}, "Height and width of the pictures, in pixels"},
    {KEY(blend_depth), {}, "Average depth across edges within a pixel, as shrinking a larger picture does"},
    {KEY(frame_stack), {1, 8}, "Pictures in an observation"},
    {KEY(command_history), {}, "Show the policy its last action and its summed gripper command"},
    {KEY(proprioception), {}, "Show it the robot's measured state, if the task defines any"},
    {KEY(action_repeat), {1, 50}, "Control steps per decision"},
    {KEY(episode_frames), {0, 1e6}, "Length of a training episode; 0 for the task's full length"},
    {KEY(long_episode_frames), {0, 1e6}, "Length of the occasional long one; 0 for the full length"},
    {KEY(long_episode_every), {0, 1e6}, "One training episode in this many is long; 0 for none"},
    {KEY(random_transitions), {1, 1e8}, "Transitions of uniform random actions before the first update"},
    {KEY(noise_correlation), {0, 0.999}, "Of the exploration noise from one decision to the next"},
  };
  // clang-format on
}

// The networks, and how they learn.
std::vector<ConfigKey> MethodKeys() {
  // clang-format off
  return {
    {KEY(masker), OneOf({"depth", "none"}), "What the mask is computed from"},
    {KEY(depth_encoding), OneOf({"metric", "wrapped"}), "The masker's input; wrapped is the DeGuV authors' byte, which repeats below 1.06 m"},
    {KEY(depth_centre), {0, 65}, "Metric depth z enters as depth_scale * (depth_centre - z), in metres"},
    {KEY(depth_scale), {1e-3, 1e3}, "Per metre"},
    {KEY(depth_limit), {1e-3, 1e3}, "Clamps that input on both sides; unknown depth counts as far"},
    {KEY(masker_channels), {1, 256}, "Of the masker's hidden layers"},
    {KEY(masker_kernels), {1, 7}, "Odd kernel sizes of those layers and of the output layer"},
    {KEY(colour_offset), {-1, 1}, "The encoder sees mask * (colour + colour_offset) + input_offset, with colour from 0 to 1"},
    {KEY(input_offset), {-1, 1}, "See colour_offset"},
    {KEY(encoder_channels), {1, 512}, "Of the encoder's convolutions"},
    {KEY(encoder_kernels), {1, 8}, "Their kernel sizes"},
    {KEY(encoder_strides), {1, 8}, "Their strides"},
    {KEY(projection_size), {2, 4096}, "Width of the linear, LayerNorm and tanh layer after them"},
    {KEY(shared_projection), {}, "Make that layer part of the encoder; otherwise actor and critic each own one"},
    {KEY(hidden_sizes), {2, 8192}, "Hidden layers of the actor and of each Q network"},
    {KEY(hidden_layer_norm), {}, "LayerNorm before each of their ReLUs"},
    {KEY(log_std_min), {-20, 5}, "Lower bound of the policy's log standard deviation"},
    {KEY(log_std_max), {-20, 10}, "Its upper bound"},

    {KEY(shift), {0, 32}, "Largest random shift, in pixels"},
    {KEY(strong_augmentation), OneOf({"jitter", "jitter_or_matrix", "none"}), "Recolouring of the critic's second stream, before the overlay; none drops that stream"},
    {KEY(mask_first), {}, "Mask before the strong augmentation, as the DeGuV authors do, and not after it"},
    {KEY(overlay_weight), {0, 1}, "Share of the overlay image in an augmented view"},
    {KEY(overlay_folder), {}, "Photographs to overlay, such as Places365; empty for generated images"},
    {KEY(overlay_images), {1, 1e6}, "Overlay images kept on the device"},

    {KEY(replay_capacity), {1, 1e9}, "Transitions kept, over all shards"},
    {KEY(batch_size), {1, 4096}, "Transitions per update"},
    {KEY(update_ratio), {1e-3, 100}, "Updates per transition"},
    {KEY(discount), {0, 1}, "Per decision"},
    {KEY(n_step), {1, 100}, "Rewards summed before the value bootstraps"},
    {KEY(critic_reduction), OneOf({"min", "mean"}), "How the two Q values combine"},
    {KEY(entropy_in_target), {}, "Add the policy's entropy to the critic's target"},
    {KEY(initial_temperature), {1e-8, 100}, "SAC's alpha at the start"},
    {KEY(target_entropy), {-10, 0.69}, "Per action dimension"},
    {KEY(learning_rate), {0, 1}, "Of the encoder, critic and actor"},
    {KEY(masker_learning_rate), {0, 1}, "Of the masker"},
    {KEY(temperature_learning_rate), {0, 1}, "Of log alpha"},
    {KEY(gradient_clip), {0, 1e9}, "Largest gradient norm of the masker, encoder and critic, each; 0 for no limit"},
    {KEY(actor_every), {1, 100}, "Updates per step of the actor, temperature and target critic"},
    {KEY(target_rate), {0, 1}, "Tau of the target critic"},
    {KEY(average_updates), {0, 1e7}, "Evaluate weights averaged over about this many updates; 0 for the newest"},
    {KEY(auxiliary_loss), OneOf({"infonce", "none"}), "A further loss on the encoder's features"},
    {KEY(auxiliary_own_step), {}, "Give it a step of its own on the updated encoder; otherwise it joins the critic's loss"},
    {KEY(auxiliary_weight), {0, 1e3}, "Its weight"},
    {KEY(auxiliary_learning_rate), {0, 1}, "Of its own step"},
    {KEY(infonce_temperature), {1e-3, 100}, "Divides InfoNCE's cosine similarities"},
    {KEY(infonce_own_negative), {}, "Count a sample's own next state among its negatives"},
  };
  // clang-format on
}

absl::Status Parse(std::string_view text, const ConfigKey& /*key*/, bool& value) {
  // YAML's spellings include yes, no, on and off.
  const std::string word = absl::AsciiStrToLower(text);
  if (YAML::convert<bool>::decode(YAML::Node(word), value) || absl::SimpleAtob(word, &value)) {
    return absl::OkStatus();
  }
  return Invalid("'", text, "' is neither true nor false");
}

template <typename Number>
  requires std::is_arithmetic_v<Number>
absl::Status Parse(std::string_view text, const ConfigKey& key, Number& value) {
  ASSIGN_OR_RETURN(const double number, ParseNumber(text));
  if (number < key.allowed.low || number > key.allowed.high) {
    return Invalid(std::format("{} is out of range; it must be from {} to {}", text,
                               key.allowed.low, key.allowed.high));
  }
  if (std::is_integral_v<Number> && number != std::floor(number)) {
    return Invalid(text, " is not a whole number");
  }
  value = static_cast<Number>(number);
  return absl::OkStatus();
}

absl::Status Parse(std::string_view text, const ConfigKey& key, std::string& value) {
  if (key.allowed.choices.empty()) {
    value = text;
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(value, Choose("value", text, key.allowed.choices));
  return absl::OkStatus();
}

absl::Status Parse(std::string_view text, const ConfigKey& key, std::vector<int>& values) {
  values.clear();
  for (const auto item : absl::StrSplit(text, absl::ByAnyChar("[, ]"), absl::SkipEmpty())) {
    if (values.size() == kLongestList) return Invalid("more than ", kLongestList, " numbers");
    RETURN_IF_ERROR(Parse(item, key, values.emplace_back()));
  }
  return absl::OkStatus();
}

std::string Format(const auto& number) { return std::format("{}", number); }

std::string Format(const std::string& text) { return YAML::Dump(YAML::Node(text)); }

std::string Format(const std::vector<int>& values) {
  return absl::StrCat("[", absl::StrJoin(values, ", "), "]");
}

}  // namespace

absl::Status ConfigKey::Set(Config& config, std::string_view text) const {
  text = absl::StripAsciiWhitespace(text);
  return Within(name,
                std::visit([&](auto field) { return Parse(text, *this, config.*field); }, member));
}

std::string ConfigKey::Get(const Config& config) const {
  return std::visit([&](auto field) { return Format(config.*field); }, member);
}

std::span<const ConfigKey> ConfigKeys() {
  static const std::vector<ConfigKey> kKeys = [] {
    std::vector<ConfigKey> keys = SettingKeys();
    std::ranges::move(MethodKeys(), std::back_inserter(keys));
    return keys;
  }();
  return kKeys;
}

absl::StatusOr<const ConfigKey*> FindConfigKey(std::string_view name) {
  ASSIGN_OR_RETURN(const std::string found,
                   Choose("key", absl::StrReplaceAll(name, {{"-", "_"}}), NamesOf(ConfigKeys())));
  return &*std::ranges::find(ConfigKeys(), found, &ConfigKey::name);
}

}  // namespace deguv
