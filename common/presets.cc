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

// On a GPU a small update costs its launches, whatever the batch. The window keeps 13 actors busy.
constexpr const char* kFast = R"(
frames: 320000
eval_every: 40000
credit_window: 1500
random_transitions: 4000
batch_size: 256
update_ratio: 0.25
)";

// What the MaDi authors' two programs share.
constexpr const char* kMaDi = R"(
eval_episodes: 20
final_episodes: 20
scored_share: 0.1
random_transitions: 1000
input_offset: 0
encoder_final_relu: false
convolution_start: centre
strong_augmentation: overlay
batch_size: 128
n_step: 1
gradient_clip: 0
actor_encodes_again: true
)";

constexpr const char* kElevenLayers = R"(
encoder_channels: [32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32]
encoder_kernels: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]
encoder_strides: [2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
encoder_final_relu: false
)";

constexpr const char* kControlSuite = R"(
frames: 2000000
eval_every: 40000
projection_size: 100
update_ratio: 1
opening_updates: 1000
learning_rate: 1e-3
masker_learning_rate: 1e-3
actor_every: 2
target_encoder_rate: 0.05
)";

// A square with as many pixels as the robot's 160 x 90.
constexpr const char* kRobot = R"(
frames: 100000
eval_episodes: 10
final_episodes: 10
sampled_evaluation: true
image_size: 120
encoder: spatial_softmax
encoder_strides: [2, 2, 2, 1]
projection_size: 0
actor_starts_still: true
log_std_max: 10
replay_capacity: 100000
update_ratio: 0.6
learning_rate: 3e-4
masker_learning_rate: 3e-4
temperature_learning_rate: 3e-4
target_rate: 0.005
target_encoder_rate: 0.005
)";

// Conditions that many rules share.
#define QUICK "preset=quick,fast "
#define PAPERS "preset=paper,authors "
#define ROBOSUITE PAPERS "setup=robosuite "
#define MADI PAPERS "setup=dmc,ur5 "
#define DMC PAPERS "setup=dmc "
#define UR5 PAPERS "setup=ur5 "
#define STEADY QUICK "train_mode=train depth_noise=0 camera_shift=0 camera_turn=0 camera_zoom=0 "
#define STEADY_LIFT STEADY "task=robosuite/Lift,robosuite/LiftRed "
#define OTHER_PANDA_TASKS "robosuite/Door,robosuite/NutAssemblyRound,robosuite/TwoArmPegInHole"
#define STEADY_PANDA STEADY "task=robosuite/Lift,robosuite/LiftRed," OTHER_PANDA_TASKS " "

// clang-format off
const std::vector<Rule> kRules = {
  {QUICK, kQuick},
  {"preset=fast", kFast},
  {"preset=fast task=robosuite/Lift", "controller: osc_pose"},
  {QUICK "task=robosuite/LiftRed", "{strong_augmentation: overlay, overlay_weight: 0.5}"},  // Recolouring would hide which cube is red.
  // The Control Suite's bodies are small. Unless the background is near zero, the encoder may go blind.
  {QUICK "setup=dmc", "{colour_offset: -0.3, strong_augmentation: overlay, overlay_weight: 0.5, target_entropy: -0.5}"},
  {QUICK "algorithm=rad,soda", "{image_size: 36, crop: 4, shift: 0}"},
  {QUICK "algorithm=simgrl", "{frame_stack: 3, separate_layers: 1, encoder_channels: [8, 32], overlay_speed: 2}"},
  {QUICK "encoder=vit", "{vit_patch: 4, vit_width: 32, vit_blocks: 2, vit_heads: 2}"},
  {QUICK "auxiliary_loss=soda", "{soda_batch_size: 64, soda_width: 64}"},
  {QUICK "auxiliary_loss=sgqn", "{sgqn_channels: [16, 16, 8], sgqn_quantile: 0.9}"},
  {QUICK "head=drqv2", "{actor_starts_still: true, noise_start: 0.6, noise_end: 0.2, noise_transitions: 20000}"},

  // The DeGuV authors' program, whose sizes are the defaults.
  {ROBOSUITE, "eval_modes: train"},
  {ROBOSUITE "algorithm=madi,svea,sgqn,curl,simgrl", "head: drqv2"},
  {ROBOSUITE "algorithm=svea,sgqn,soda,curl,drq,drqv2,rad,sac,simgrl", "gradient_clip: 0"},
  {ROBOSUITE "task=" OTHER_PANDA_TASKS, "room: rl_vigen"},
  {ROBOSUITE "task=robosuite/Door,robosuite/NutAssemblyRound", "noise_transitions: 100000"},
  {ROBOSUITE "algorithm=rad,soda", "{image_size: 100, crop: 16, shift: 0}"},
  {ROBOSUITE "algorithm=simgrl", "{separate_layers: 3, encoder_channels: [16, 16, 16, 32]}"},

  // The MaDi authors' programs, and SimGRL's.
  {MADI, kMaDi},
  {MADI "algorithm=deguv", "{strong_augmentation: jitter, gradient_clip: 20}"},
  {MADI "algorithm=curl", "strong_augmentation: none"},
  {DMC, kControlSuite},
  {DMC, kElevenLayers},
  {DMC "algorithm=madi,madi-sac,svea encoder=convolutions", "shift_next: false"},
  {DMC "algorithm=rad,soda,curl", "{image_size: 100, crop: 16, shift: 0}"},
  {DMC "algorithm=simgrl", "{separate_layers: 3, encoder_channels: [16, 16, 16, 32, 32, 32, 32, 32, 32, 32, 32]}"},
  {UR5, kRobot},
  {UR5 "reward=sparse", "frames: 200000"},
  {UR5 "algorithm=deguv,madi,madi-sac,svea,sgqn,soda,curl,rad", "{crop: 2, shift: 0}"},
  {UR5 "algorithm=simgrl", "{separate_layers: 3, encoder_channels: [16, 16, 16, 32]}"},
  {MADI "algorithm=drqv2", "{n_step: 3, update_ratio: 0.5, opening_updates: 0, learning_rate: 1e-4, actor_every: 1, actor_encodes_again: false, target_encoder_rate: 0}"},
  {PAPERS "encoder=vit", "{image_size: 96, batch_size: 256}"},
  {PAPERS "encoder=vit shift=4", "shift: 6"},
  {PAPERS "encoder=vit crop=2,16", "{image_size: 100, crop: 4}"},
  {DMC "encoder=vit", "frames: 1200000"},

  // What a part brings, wherever it is used.
  {"encoder_input=depth", "{masker: none, strong_augmentation: none, auxiliary_loss: none}"},
  {"masker=rgb", "mask_first: false"},
  {PAPERS "masker=rgb", "masker_channels: [32, 32]"},
  {"auxiliary_loss=curl,soda,sgqn", "{auxiliary_own_step: true, auxiliary_every: 2, auxiliary_weight: 1, auxiliary_learning_rate: 3e-4}"},
  {ROBOSUITE "auxiliary_loss=curl,sgqn", "{auxiliary_every: 1, auxiliary_learning_rate: 1e-4, auxiliary_beta1: 0.99}"},
  {ROBOSUITE "auxiliary_loss=curl", "{curl_fresh_anchor: true, auxiliary_own_moments: false}"},
  {ROBOSUITE "auxiliary_loss=sgqn", "{sgqn_quantile: 0.93, sgqn_consistency: 0.9}"},
  {DMC "auxiliary_loss=curl", "auxiliary_learning_rate: 1e-3"},
  {MADI "auxiliary_loss=sgqn", "weight_decay: 1e-5"},
  {DMC "auxiliary_loss=sgqn task=dmc/ball_in_cup-catch,dmc/cartpole-balance,dmc/cartpole-swingup", "sgqn_quantile: 0.98"},

  // Tried only on these tasks' own scenes. The prior would take any change of depth for movement.
  {STEADY_LIFT, "target_entropy: 0.3"},
  {STEADY_LIFT "controller=osc_pose", "turn_share: 0.1"},
  {STEADY_PANDA "actor_encodes_again=false", "augment_actor: true"},
  {STEADY_PANDA "masker=depth depth_encoding=metric", "{mask_prior: 0.5, masker_learning_rate: 5e-3}"},
  {STEADY "setup=dmc actor_encodes_again=false", "augment_actor: true"},
  {STEADY "setup=dmc masker=depth depth_encoding=metric", "{mask_prior: 100, masker_learning_rate: 5e-3}"},  // The critic's loss is larger.

  // What `paper` repairs.
  {"preset=authors setup=robosuite", "{depth_encoding: wrapped, masker_starts_grey: false, time_limit_ends: true, whole_windows: true, replay_capacity: 1000000}"},
  {"preset=authors setup=robosuite algorithm=deguv", "head: drqv2"},
  {"preset=authors setup=robosuite algorithm=svea", kElevenLayers},
  {"preset=authors setup=robosuite algorithm=curl,sgqn", "encoder_linear: 512"},
  {"preset=authors setup=robosuite algorithm=curl", "critic_streams: augmented"},
  {"preset=authors setup=ur5", "time_limit_ends: true"},
  {"preset=authors crop=16", "crop_offsets: 16"},
  {"preset=authors crop=4", "crop_offsets: 4"},
  {"preset=authors crop=2", "crop_offsets: 2"},

  {"head=drqv2", "entropy_in_target: false"},
  {"real_time=true", "{environments: 1, free_running: true}"},
};

const std::vector<Algorithm> kAlgorithms = {
  {"deguv", "A depth masker, SVEA's two-stream critic loss and InfoNCE", ""},
  {"madi", "SVEA with a colour masker", "{masker: rgb, auxiliary_loss: none}"},
  {"madi-sac", "That masker with no strong augmentation", "{masker: rgb, strong_augmentation: none, auxiliary_loss: none}"},
  {"svea", "A critic held to one target on clean and strongly augmented pictures", "{masker: none, auxiliary_loss: none}"},
  {"sgqn", "A critic held to the pixels that it attends to, and an encoder that predicts them", "{masker: none, critic_streams: clean, auxiliary_loss: sgqn}"},
  {"soda", "RAD with an encoder that learns to see through strong augmentation", "{masker: none, critic_streams: clean, auxiliary_loss: soda}"},
  {"curl", "An encoder that learns to match two views of a picture", "{masker: none, auxiliary_loss: curl}"},
  {"drq", "SAC with random shifts", "{masker: none, strong_augmentation: none, auxiliary_loss: none}"},
  {"drqv2", "A deterministic policy with scheduled noise, and random shifts", "{head: drqv2, masker: none, strong_augmentation: none, auxiliary_loss: none}"},
  {"rad", "SAC with random crops", "{masker: none, strong_augmentation: none, auxiliary_loss: none}"},
  {"sac", "Soft actor-critic, with no augmentation", "{masker: none, shift: 0, strong_augmentation: none, auxiliary_loss: none}"},
  {"simgrl", "SVEA that encodes each picture alone at first, under an overlay that moves", "{masker: none, strong_augmentation: moving_overlay, auxiliary_loss: none}"},
};
// clang-format on

}  // namespace

std::span<const Preset> Presets() {
  static const std::vector<Preset> kPresets = {
      {"quick", "Small pictures and networks: minutes on a CPU"},
      {"fast", "Those, with more actors and a larger batch: for a GPU and 16 cores"},
      {"paper", "The sizes and rates of the task's paper, without its code's faults: for a GPU"},
      {"authors", "What that paper's released code computes, faults included"},
  };
  return kPresets;
}

std::string_view QuickCondition() { return QUICK; }
std::span<const Algorithm> Algorithms() { return kAlgorithms; }
std::span<const Rule> PresetRules() { return kRules; }

}  // namespace deguv
