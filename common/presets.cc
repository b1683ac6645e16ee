#include "common/presets.h"

#include <vector>

namespace deguv {
namespace {

constexpr const char* kQuick = R"(
frames: 120000
credit_window: 300
publish_every: 25
checkpoint_minutes: 1
eval_every: 20000
eval_episodes: 2
final_episodes: 30

controller: osc_position
image_size: 32
blend_depth: true
frame_stack: 1
command_history: true
episode_frames: 60
long_episode_frames: 300
long_episode_every: 10
random_transitions: 1000
noise_correlation: 0.7

depth_centre: 0.8
depth_scale: 4
depth_limit: 2
masker_channels: [8]
masker_kernels: [3, 1]
colour_offset: 0.5
input_offset: 0
encoder_channels: [16, 32]
encoder_kernels: [4, 3]
encoder_strides: [2, 2]
projection_size: 64
shared_projection: true
hidden_sizes: [128, 128]
hidden_layer_norm: true
log_std_min: -5
log_std_max: 1

shift: 1
strong_augmentation: jitter_or_matrix
mask_first: false
overlay_weight: 0.8

replay_capacity: 250000
batch_size: 64
discount: 0.95
critic_reduction: mean
entropy_in_target: false
initial_temperature: 0.02
target_entropy: 0
learning_rate: 1e-3
masker_learning_rate: 1e-3
temperature_learning_rate: 1e-3
actor_every: 2
target_rate: 0.04
average_updates: 500
auxiliary_own_step: false
auxiliary_weight: 0.005
)";

}  // namespace

std::span<const NamedSettings> Presets() {
  static const std::vector<NamedSettings> kPresets = {
      {"quick", "Small pictures and networks: minutes on a CPU", kQuick},
      {"paper", "The DeGuV authors' sizes and rates, on SAC: for a GPU", ""},
  };
  return kPresets;
}

std::span<const NamedSettings> Algorithms() {
  static const std::vector<NamedSettings> kAlgorithms = {
      {"deguv", "SAC with a depth masker, SVEA's two-stream critic loss and InfoNCE",
       "{masker: depth, auxiliary_loss: infonce}"},
  };
  return kAlgorithms;
}

}  // namespace deguv
