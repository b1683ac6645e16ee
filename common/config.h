// Everything that a user can set. `deguv list --keys` explains each key; its text and its range
// are in config_keys.cc. The defaults here are the `paper` preset.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace deguv {

struct Config {
  std::string task = "robosuite/Lift";
  std::string algorithm = "deguv";
  std::string preset = "quick";
  int64_t seed = 1;
  bool lockstep = false;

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
  int final_episodes = 100;
  std::string appearances = "test";

  // The pictures of the test appearances, if not the built-in ones.
  std::string rl_vigen, dmc_gb, davis, texture_folder, video_folder;
  double intensity = 0.1;

  // The world that training sees.
  std::string room = "robosuite";
  std::string reward = "dense";
  bool real_time = false;
  double depth_noise = 0;
  double camera_shift = 0, camera_turn = 0, camera_zoom = 0;
  double latency = 0;
  double dynamics_spread = 0;

  // Acting.
  std::string controller = "osc_pose";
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

  // Networks.
  std::string masker = "depth";
  std::string depth_encoding = "metric";
  double depth_centre = 0.9;
  double depth_scale = 1;
  double depth_limit = 0.5;
  std::vector<int> masker_channels = {16, 24};
  std::vector<int> masker_kernels = {3, 3, 3};
  double colour_offset = 0;
  double input_offset = -0.5;
  std::vector<int> encoder_channels = {32, 32, 32, 32};
  std::vector<int> encoder_kernels = {3, 3, 3, 3};
  std::vector<int> encoder_strides = {2, 1, 1, 1};
  int projection_size = 50;
  bool shared_projection = false;
  std::vector<int> hidden_sizes = {1024, 1024};
  bool hidden_layer_norm = false;
  double log_std_min = -10;
  double log_std_max = 2;

  // Augmentation.
  int shift = 4;
  std::string strong_augmentation = "jitter";
  bool mask_first = true;
  double overlay_weight = 0.5;
  std::string overlay_folder;
  int overlay_images = 4096;

  // Learning.
  int64_t replay_capacity = 500'000;
  int batch_size = 256;
  double update_ratio = 0.5;
  double discount = 0.99;
  int n_step = 3;
  std::string critic_reduction = "min";
  bool entropy_in_target = true;
  double initial_temperature = 0.1;
  double target_entropy = -1;
  double learning_rate = 1e-4;
  double masker_learning_rate = 1e-4;
  double temperature_learning_rate = 1e-4;
  double gradient_clip = 20;
  int actor_every = 1;
  double target_rate = 0.01;
  int average_updates = 0;
  std::string auxiliary_loss = "infonce";
  bool auxiliary_own_step = true;
  double auxiliary_weight = 1;
  double auxiliary_learning_rate = 1e-5;
  double infonce_temperature = 0.1;
  bool infonce_own_negative = true;
};

// Keys with their values as typed. A later setting overrides an earlier one.
using Settings = std::vector<std::pair<std::string, std::string>>;

// Reads a YAML map of keys to numbers, words or lists of numbers.
absl::StatusOr<Settings> ParseSettings(const std::string& yaml);

// The defaults and the settings alone, unchecked: enough to tell the task, preset and algorithm.
absl::StatusOr<Config> NamedConfig(const Settings& settings);

// What a task changes in every preset, and then in `quick` alone. Both are YAML.
struct TaskSettings {
  std::string always, quick;
};

// Applies the preset and the algorithm that the settings name, then the task's settings, then the
// settings, and checks the result. A budget among the settings replaces both of the preset's.
absl::StatusOr<Config> MakeConfig(const Settings& settings, const TaskSettings& task = {});
absl::StatusOr<Config> ParseConfig(const std::string& yaml);

// Every key, with its help as a comment. ParseConfig reads it back exactly.
std::string ToYaml(const Config& config);

// Describes each key that makes `wanted` another experiment than `stored`.
std::vector<std::string> ExperimentDifferences(const Config& stored, const Config& wanted);

}  // namespace deguv
