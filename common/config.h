// Everything that a user can set. `deguv list --keys` explains each key; its text and its range
// are in config_table.cc. The defaults here are DeGuV's `paper` preset on robosuite.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace deguv {

struct Config {
  // The side of what the encoder sees, and its channels in each picture.
  [[nodiscard]] int view_size() const { return image_size - crop; }
  [[nodiscard]] int view_channels() const {
    return (encoder_input == "depth" ? 0 : 3) + (encoder_input == "colour" ? 0 : 1);
  }

  std::string task = "robosuite/Lift";
  std::string algorithm = "deguv";
  std::string preset = "quick";
  std::string setup = "robosuite";
  int64_t seed = 1;
  bool lockstep = false;
  std::string start_from;

  // Budgets and resources.
  int64_t frames = 1'000'000;
  double minutes = 0;
  std::string device = "auto";
  std::string precision = "auto";
  bool gpu_fusion = true;
  int threads = 0;
  int environments = 4;
  int credit_window = 2000;
  bool free_running = false;
  int64_t resident_transitions = 0;
  double rotation = 16;
  int publish_every = 10;
  double checkpoint_minutes = 5;
  int64_t eval_every = 10'000;
  int eval_episodes = 10;
  std::string eval_modes = "all";
  int final_episodes = 100;
  std::string final_modes = "usual";
  double scored_share = 0;
  bool sampled_evaluation = false;
  std::string appearances = "test";

  // The pictures of the test appearances, if not the built-in ones.
  std::string rl_vigen, dmc_gb, davis, texture_folder, video_folder;
  double intensity = 0.1;

  // The world that training sees.
  std::string train_mode = "train";
  std::string room = "robosuite";
  std::string reward = "dense";
  bool real_time = false;
  double depth_noise = 0;
  double camera_shift = 0, camera_turn = 0, camera_zoom = 0;
  double latency = 0;
  double dynamics_spread = 0;

  // Acting.
  std::string controller = "osc_pose";
  double turn_share = 1;
  int image_size = 84;
  bool blend_depth = false;
  int frame_stack = 3;
  bool command_history = false;
  bool proprioception = true;
  int action_repeat = 2;
  int episode_frames = 0;
  int long_episode_frames = 0;
  int long_episode_every = 0;
  int random_transitions = 2000;
  double noise_correlation = 0;

  // The masker.
  std::string masker = "depth";
  std::string depth_encoding = "metric";
  double depth_centre = 0.9;
  double depth_scale = 1;
  double depth_limit = 0.5;
  std::vector<int> masker_channels = {16, 24};
  std::vector<int> masker_kernels = {3, 3, 3};
  bool masker_starts_grey = true;
  double mask_prior = 0;

  // The encoder.
  std::string encoder = "convolutions";
  std::string encoder_input = "colour";
  double colour_offset = 0;
  double input_offset = -0.5;
  std::vector<int> encoder_channels = {32, 32, 32, 32};
  std::vector<int> encoder_kernels = {3, 3, 3, 3};
  std::vector<int> encoder_strides = {2, 1, 1, 1};
  bool encoder_final_relu = true;
  int separate_layers = 0;
  int encoder_linear = 0;
  std::string convolution_start = "orthogonal";
  int vit_patch = 8, vit_width = 128, vit_blocks = 4, vit_heads = 8;
  int projection_size = 50;
  bool shared_projection = false;

  // The heads.
  std::string head = "sac";
  std::vector<int> hidden_sizes = {1024, 1024};
  bool hidden_layer_norm = false;
  bool actor_starts_still = false;
  double log_std_min = -10;
  double log_std_max = 2;
  double noise_start = 1, noise_end = 0.1, noise_clip = 0.3;
  int64_t noise_transitions = 500'000;

  // Augmentation.
  int shift = 4;
  bool shift_next = true;
  int crop = 0;
  int crop_offsets = 0;
  std::string strong_augmentation = "jitter";
  std::string critic_streams = "both";
  bool augment_next = false;
  bool mask_first = true;
  bool mask_twice = false;
  double overlay_weight = 0.5;
  int overlay_speed = 6;
  std::string overlay_folder;
  int overlay_images = 4096;

  // Learning.
  int64_t replay_capacity = 500'000;
  int batch_size = 256;
  double update_ratio = 0.5;
  int opening_updates = 0;
  double discount = 0.99;
  int n_step = 3;
  bool whole_windows = false;
  bool time_limit_ends = false;
  std::string critic_reduction = "min";
  bool entropy_in_target = true;
  double initial_temperature = 0.1;
  double target_entropy = -1;
  double learning_rate = 1e-4;
  double masker_learning_rate = 1e-4;
  double temperature_learning_rate = 1e-4;
  double weight_decay = 0;
  double gradient_clip = 20;
  int actor_every = 1;
  bool actor_encodes_again = false;
  bool augment_actor = false;
  double target_rate = 0.01;
  double target_encoder_rate = 0;
  int average_updates = 0;

  // The auxiliary loss.
  std::string auxiliary_loss = "infonce";
  bool auxiliary_own_step = true;
  int auxiliary_every = 1;
  double auxiliary_weight = 1;
  double auxiliary_learning_rate = 1e-5;
  double auxiliary_beta1 = 0.9;
  bool auxiliary_own_moments = true;
  double infonce_temperature = 0.1;
  bool infonce_own_negative = true;
  std::string infonce_query = "augmented";
  std::string infonce_negatives = "n_step";
  bool curl_fresh_anchor = false;
  int soda_batch_size = 256, soda_width = 100;
  double soda_rate = 0.005;
  double sgqn_quantile = 0.95, sgqn_consistency = 0.5;
  std::vector<int> sgqn_channels = {32, 128, 64};
};

// Keys with their values as typed. A later setting overrides an earlier one.
using Settings = std::vector<std::pair<std::string, std::string>>;

// Reads a YAML map of keys to numbers, words or lists of numbers. To the whole configuration of an
// earlier release it adds the later keys, with the values that keep its meaning.
absl::StatusOr<Settings> ParseSettings(const std::string& yaml);

// The defaults and the settings alone, unchecked: enough to tell the task, preset and algorithm.
absl::StatusOr<Config> NamedConfig(const Settings& settings);

// What a task changes in every preset, and then in `quick` and `fast` alone. Both are YAML.
struct TaskSettings {
  std::string always, quick;
};

// Applies the preset, the task's settings, the algorithm's parts and then the settings, and checks
// the result. A budget among the settings replaces both of the preset's.
absl::StatusOr<Config> MakeConfig(const Settings& settings, const TaskSettings& task = {});
absl::StatusOr<Config> ParseConfig(const std::string& yaml);

// Every key, with its help as a comment. ParseConfig reads it back exactly.
std::string ToYaml(const Config& config);

// Describes each key that makes `wanted` another experiment than `stored`.
std::vector<std::string> ExperimentDifferences(const Config& stored, const Config& wanted);

}  // namespace deguv
