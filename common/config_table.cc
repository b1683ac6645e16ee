// Each key's range and help.

#include "common/config_keys.h"
#include "common/presets.h"
#include "common/text.h"

namespace deguv {
namespace {

using Allowed = ConfigKey::Allowed;

Allowed OneOf(std::vector<std::string> choices) { return {.choices = std::move(choices)}; }

ConfigKey Later(ConfigKey key, ConfigKey::Age age = ConfigKey::kLater) {
  key.age = age;
  return key;
}

ConfigKey Latest(ConfigKey key) { return Later(std::move(key), ConfigKey::kLatest); }

#define KEY(name) #name, &Config::name

// The run, and the world that it sees.
std::vector<ConfigKey> SettingKeys() {
  constexpr bool kMayChange = true;
  // clang-format off
  return {
    {KEY(task), {}, "A task that `deguv list` names, or the path of a task file"},
    {KEY(algorithm), OneOf(NamesOf(Algorithms())), "The algorithm"},
    {KEY(preset), OneOf(NamesOf(Presets())), "The sizes and rates that other keys start from"},
    Later({KEY(setup), OneOf({"robosuite", "dmc", "ur5"}), "Whose sizes and rates paper and authors take; the task chooses", kMayChange}),
    {KEY(seed), {0, 4294967295}, "Seeds the weights, the episodes and every draw of the update"},
    {KEY(lockstep), {}, "Make actors and learner take turns, so that a seed gives the same weights bit for bit"},
    {KEY(start_from), {}, "An earlier run, or its checkpoint, whose networks this one starts with; it then takes no random actions"},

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
    {KEY(eval_every), {0, 1e12}, "Frames between snapshots, each of which is scored during training; 0 for none", kMayChange},
    {KEY(eval_episodes), {1, 1e4}, "Episodes per mode in those, on the validation appearances", kMayChange},
    Later({KEY(eval_modes), OneOf({"all", "train"}), "The modes of those: all of the task's benchmark, or train alone", kMayChange}),
    {KEY(final_episodes), {1, 1e4}, "Episodes per mode in the closing evaluation", kMayChange},
    {KEY(final_modes), OneOf({"usual", "all"}), "Its modes: those of the task's benchmark, or every one that the task has", kMayChange},
    Later({KEY(scored_share), {0, 1}, "It pools the snapshots of this last share of training; 0 scores the last weights", kMayChange}),
    Later({KEY(sampled_evaluation), {}, "Evaluate with the policy's noise, as on the MaDi authors' robot", kMayChange}),
    {KEY(appearances), OneOf({"test", "validation"}), "Textures, backgrounds and seeds of the closing evaluation; tune on validation", kMayChange},

    {KEY(rl_vigen), {}, "A copy of RL-ViGen, for its textures and videos in the robosuite tasks' test appearances", kMayChange},
    {KEY(dmc_gb), {}, "A copy of DMC-GB or of its data folder, for its colours and videos", kMayChange},
    {KEY(davis), {}, "A copy of DAVIS 2017, for the backgrounds of distracting_cs", kMayChange},
    {KEY(texture_folder), {}, "Images of your own, for the textures of easy, medium and hard", kMayChange},
    {KEY(video_folder), {}, "Videos of your own, for every mode that plays one", kMayChange},
    {KEY(intensity), {0, 1}, "Of distracting_cs", kMayChange},

    Later({KEY(train_mode), {}, "The mode that training sees; any but train has the validation appearances"}),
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
    Latest({KEY(turn_share), {1e-3, 1}, "Share of osc_pose's largest turn that a full action commands"}),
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

std::vector<ConfigKey> NetworkKeys() {
  // clang-format off
  return {
    {KEY(masker), OneOf({DEGUV_MASKERS, "none"}), "What computes the mask: a file of policy/maskers"},
    {KEY(depth_encoding), OneOf({"metric", "wrapped"}), "How networks take depth; wrapped is the DeGuV authors' byte, which repeats below 1.06 m"},
    {KEY(depth_centre), {0, 65}, "Metric depth z enters as depth_scale * (depth_centre - z), in metres"},
    {KEY(depth_scale), {1e-3, 1e3}, "Per metre"},
    {KEY(depth_limit), {1e-3, 1e3}, "Clamps that input on both sides; unknown depth counts as far"},
    {KEY(masker_channels), {1, 256}, "Of the masker's hidden layers"},
    {KEY(masker_kernels), {1, 7}, "Odd kernel sizes of those layers and of the output layer"},
    Later({KEY(masker_starts_grey), {}, "Start the depth masker near one half; with zero biases it may start black, and stay so"}),
    Latest({KEY(mask_prior), {0, 1e3}, "Weight of a loss that draws the mask towards what depth shows to have moved"}),
    Later({KEY(encoder), OneOf({"convolutions", "spatial_softmax", "vit"}), "Convolutions, alone or reduced to one point for each channel, or a vision transformer"}),
    Later({KEY(encoder_input), OneOf({"colour", "colour_and_depth", "depth"}), "What it sees; depth is neither masked nor strongly augmented"}),
    {KEY(colour_offset), {-1, 1}, "The encoder sees mask * (colour + colour_offset) + input_offset, with colour from 0 to 1"},
    {KEY(input_offset), {-1, 1}, "See colour_offset"},
    {KEY(encoder_channels), {1, 512}, "Of the encoder's convolutions"},
    {KEY(encoder_kernels), {1, 8}, "Their kernel sizes"},
    {KEY(encoder_strides), {1, 8}, "Their strides"},
    Later({KEY(encoder_final_relu), {}, "ReLU after the last of them too"}),
    Later({KEY(separate_layers), {0, 15}, "So many of the first see each picture of the stack alone"}),
    Later({KEY(encoder_linear), {0, 4096}, "Width of a plain linear layer after them; 0 for none"}),
    Later({KEY(convolution_start), OneOf({"orthogonal", "centre"}), "Convolutions start orthogonal over the whole kernel, or at its centre with zeros around"}),
    Later({KEY(vit_patch), {1, 32}, "Side of the transformer's patches, in pixels"}),
    Later({KEY(vit_width), {2, 2048}, "Width of its tokens and of its feed-forward layers"}),
    Later({KEY(vit_blocks), {1, 24}, "Its blocks"}),
    Later({KEY(vit_heads), {1, 64}, "Its attention heads"}),
    {KEY(projection_size), {0, 4096}, "Width of the linear, LayerNorm and tanh layer after the encoder; 0 for none"},
    {KEY(shared_projection), {}, "Make that layer part of the encoder; otherwise actor and critic each own one"},
    Later({KEY(head), OneOf({"sac", "drqv2"}), "A squashed Gaussian with a learned temperature, or a deterministic action with scheduled noise"}),
    {KEY(hidden_sizes), {2, 8192}, "Hidden layers of the actor and of each Q network"},
    {KEY(hidden_layer_norm), {}, "LayerNorm before each of their ReLUs"},
    Later({KEY(actor_starts_still), {}, "Start the actor's last layer at zero"}),
    {KEY(log_std_min), {-20, 5}, "Lower bound of the policy's log standard deviation"},
    {KEY(log_std_max), {-20, 10}, "Its upper bound"},
    Later({KEY(noise_start), {0, 10}, "Standard deviation of the drqv2 head's noise, at first"}),
    Later({KEY(noise_end), {0, 10}, "And in the end"}),
    Later({KEY(noise_transitions), {1, 1e12}, "Transitions over which it falls"}),
    Later({KEY(noise_clip), {0, 10}, "Clamps that noise in the losses"}),
  };
  // clang-format on
}

std::vector<ConfigKey> LearningKeys() {
  // clang-format off
  return {
    {KEY(shift), {0, 32}, "Largest random shift, in pixels"},
    Later({KEY(shift_next), {}, "Shift the next state too"}),
    Later({KEY(crop), {0, 128}, "Pixels that a random crop takes off the height and the width; acting crops the centre"}),
    Later({KEY(crop_offsets), {0, 129}, "Places for that crop along each axis, from the top left; 0 for all"}),
    {KEY(strong_augmentation), OneOf({"jitter", "jitter_or_matrix", "overlay", "moving_overlay", "conv", "splice", "none"}), "The first two recolour the picture, and then overlay it"},
    Later({KEY(critic_streams), OneOf({"both", "clean", "augmented"}), "The views that the critic learns from, if there is a strong augmentation"}),
    Later({KEY(augment_next), {}, "Strongly augment the next state, as the DeGuV paper prints it"}),
    {KEY(mask_first), {}, "Mask before the strong augmentation, as the DeGuV authors do, and not after it"},
    Later({KEY(mask_twice), {}, "Then mask the augmented view again, as their paper's text has it"}),
    {KEY(overlay_weight), {0, 1}, "Share of the overlay image in an augmented view"},
    Later({KEY(overlay_speed), {0, 16}, "Most pixels that moving_overlay moves from one picture to the next"}),
    {KEY(overlay_folder), {}, "Photographs to overlay, such as Places365; empty for generated images"},
    {KEY(overlay_images), {1, 1e6}, "Overlay images kept on the device"},

    {KEY(replay_capacity), {1, 1e9}, "Transitions kept, over all shards"},
    {KEY(batch_size), {1, 4096}, "Transitions per update"},
    {KEY(update_ratio), {1e-3, 100}, "Updates per transition"},
    Later({KEY(opening_updates), {0, 1e6}, "Further updates, made at once after the random transitions"}),
    {KEY(discount), {0, 1}, "Per decision"},
    {KEY(n_step), {1, 100}, "Rewards summed before the value bootstraps"},
    Later({KEY(whole_windows), {}, "Never draw an episode's last transitions, which have fewer rewards than that"}),
    Later({KEY(time_limit_ends), {}, "Treat the time limit as a terminal state, which biases the values"}),
    {KEY(critic_reduction), OneOf({"min", "mean"}), "How the two Q values combine"},
    {KEY(entropy_in_target), {}, "Add the policy's entropy to the critic's target"},
    {KEY(initial_temperature), {1e-8, 100}, "SAC's alpha at the start"},
    {KEY(target_entropy), {-10, 0.69}, "Per action dimension"},
    {KEY(learning_rate), {0, 1}, "Of the encoder, critic and actor"},
    {KEY(masker_learning_rate), {0, 1}, "Of the masker"},
    {KEY(temperature_learning_rate), {0, 1}, "Of log alpha"},
    Later({KEY(weight_decay), {0, 1}, "L2 penalty on the encoder and critic, within Adam"}),
    {KEY(gradient_clip), {0, 1e9}, "Largest gradient norm of the masker, encoder and critic, each; 0 for no limit"},
    {KEY(actor_every), {1, 100}, "Updates per step of the actor, temperature and targets"},
    Later({KEY(actor_encodes_again), {}, "Give the actor the features of the updated encoder; otherwise those that the critic had"}),
    Latest({KEY(augment_actor), {}, "Where the critic has both streams, give the actor the augmented one for half of the batch"}),
    {KEY(target_rate), {0, 1}, "Tau of the target critic"},
    Later({KEY(target_encoder_rate), {0, 1}, "Tau of a target encoder, and then of the target critic's projection; 0 for no target encoder"}),
    {KEY(average_updates), {0, 1e7}, "Evaluate weights averaged over about this many updates; 0 for the newest"},
    {KEY(auxiliary_loss), OneOf({DEGUV_LOSSES, "none"}), "A further loss for the encoder: a file of learner/losses"},
    {KEY(auxiliary_own_step), {}, "Give it a step of its own on the updated encoder; otherwise it joins the critic's loss"},
    Later({KEY(auxiliary_every), {1, 100}, "Updates per use of it"}),
    {KEY(auxiliary_weight), {0, 1e3}, "Its weight"},
    {KEY(auxiliary_learning_rate), {0, 1}, "Of its own step"},
    Later({KEY(auxiliary_beta1), {0, 0.9999}, "Adam's first beta in that step"}),
    Later({KEY(auxiliary_own_moments), {}, "Step the encoder there with a second Adam; otherwise with its usual one"}),
    {KEY(infonce_temperature), {1e-3, 100}, "Divides InfoNCE's cosine similarities"},
    {KEY(infonce_own_negative), {}, "Count a sample's own next state among its negatives"},
    Later({KEY(infonce_query), OneOf({"augmented", "clean"}), "The view that InfoNCE moves towards the other; the DeGuV paper prints clean"}),
    Later({KEY(infonce_negatives), OneOf({"n_step", "one_step"}), "How far ahead its negatives lie; the paper prints one step"}),
    Later({KEY(curl_fresh_anchor), {}, "Draw a new shift or crop for CURL's anchor; otherwise it is the critic's view"}),
    Later({KEY(soda_batch_size), {2, 4096}, "Observations in SODA's own batch"}),
    Later({KEY(soda_width), {2, 4096}, "Width of its projector and predictor"}),
    Later({KEY(soda_rate), {0, 1}, "Tau of its averaged encoder and projector"}),
    Later({KEY(sgqn_quantile), {0, 1}, "Share of each picture that SGQN counts as not attended to"}),
    Later({KEY(sgqn_consistency), {0, 1e3}, "Weight of its term in the critic's loss"}),
    Later({KEY(sgqn_channels), {1, 256}, "Inputs of its decoder's three convolutions"}),
  };
  // clang-format on
}

}  // namespace

std::span<const ConfigKey> ConfigKeys() {
  static const std::vector<ConfigKey> kKeys = [] {
    std::vector<ConfigKey> keys = SettingKeys();
    for (const auto method : {NetworkKeys, LearningKeys}) {
      for (ConfigKey& key : method()) {
        if (key.age == ConfigKey::kAny) key.age = ConfigKey::kFirst;
        keys.push_back(std::move(key));
      }
    }
    return keys;
  }();
  return kKeys;
}

}  // namespace deguv
