#include "learner/sizing.h"

#include <algorithm>

#include "common/config_check.h"
#include "common/machine.h"
#include "common/status.h"
#include "common/text.h"
#include "learner/augmentations.h"
#include "learner/credit.h"
#include "ops/conv_layer.h"

namespace deguv {
namespace {

constexpr double kLargestEpisodeBytes = 250 << 20;  // Pictures may not compress at all.
constexpr double kProgramBytes = 768 << 20;
constexpr double kSampleShare = 0.7;  // Of the memory that the update leaves.
constexpr int kLeastSampleEpisodes = 20;
constexpr double kEnvironmentBytes = 4 << 20;
constexpr double kPixelsPerThread = 1 << 15;
constexpr double kPixelsOfLargeUpdate = 1 << 20;

// The shortest and the longest training episode, in decisions.
std::pair<int, int> SizeEpisodes(const Config& config, int horizon) {
  return std::minmax({EpisodeLength(config, horizon, 0),
                      EpisodeLength(config, horizon, config.long_episode_every - 1)});
}

double BatchPixels(const Config& c) {
  return static_cast<double>(c.batch_size) * c.frame_stack * c.image_size * c.image_size;
}

// The numbers that the encoder's body keeps for the backward pass, for one observation.
double BodyActivations(const Config& c) {
  if (c.encoder == "vit")
    return 30.0 * c.vit_blocks * c.vit_width * (std::pow(c.view_size() / c.vit_patch, 2) + 1);
  double numbers = 0;
  int side = c.view_size();
  for (int i = 0; i < std::ssize(c.encoder_channels); ++i) {
    side =
        ConvLayer{.kernel = c.encoder_kernels[i], .stride = c.encoder_strides[i]}.OutputSize(side);
    numbers += static_cast<double>(side) * side * c.encoder_channels[i] *
               (i < c.separate_layers ? c.frame_stack : 1);
  }
  return numbers;
}

// An estimate: the weights with their moments, gradients and serialised copies, and one update's
// activations with their gradients.
double UpdateBytes(const Config& c, const Compute& compute) {
  const int soda = c.auxiliary_loss == "soda" ? c.soda_batch_size : 0;
  double hidden = (3.0 * c.batch_size + soda) * BodyActivations(c);
  const int masks = c.masker == "none" ? 0 : c.masker == "depth" ? 1 : 2;
  for (const int channels : c.masker_channels) hidden += masks * channels * BatchPixels(c);
  if (c.auxiliary_loss == "sgqn") hidden += (c.sgqn_channels[2] + 12) * BatchPixels(c);
  const auto features = static_cast<double>(BodyFeatures(c));
  double weights =
      features *
      (c.encoder_linear > 0 ? c.encoder_linear : (c.shared_projection ? 1 : 2) * c.projection_size);
  if (c.encoder == "vit") weights += 6.0 * c.vit_blocks * c.vit_width * c.vit_width;
  double inputs = c.projection_size > 0 ? c.projection_size : features;
  for (const int size : c.hidden_sizes) {
    weights += 3 * std::exchange(inputs, size) * size;
    hidden += 20.0 * c.batch_size * size;
  }
  const double bytes_each = (compute.bf16 ? 2 : 4) * (compute.device.is_cuda() ? 3 : 1.5);
  return bytes_each * hidden +
         4 * (30 * BatchPixels(c) + 12 * c.batch_size * features + 16 * weights);
}

double OverlayBytes(const Config& config) {
  return 3.0 * config.overlay_images * std::pow(OverlaySize(config), 2);
}

}  // namespace

absl::StatusOr<ReplayPlan> PlanReplay(const Config& config, const Layout& layout, int horizon,
                                      int64_t frames_so_far, const Compute& compute) {
  const auto [shortest, longest] = SizeEpisodes(config, horizon);
  if (const double bytes = 5.0 * layout.pixels() * longest; bytes > kLargestEpisodeBytes) {
    return Invalid("an episode's pictures would take ", FormatBytes(bytes),
                   ", and one message carries ", FormatBytes(kLargestEpisodeBytes),
                   "; lower episode_frames or image_size");
  }
  const auto room_for = [length = shortest](int64_t transitions) {
    return ReplaySize{.transitions = transitions,
                      .pictures = transitions + transitions / length + 2};
  };
  int64_t all = config.replay_capacity;
  if (config.frames > 0)
    all = std::min(all, std::max(config.frames, frames_so_far) / config.action_repeat + longest);
  all = std::max<int64_t>(all, longest);

  int64_t resident = all;
  const int64_t least = int64_t{kLeastSampleEpisodes} * longest;
  if (config.resident_transitions > 0) {
    resident = std::min(all, config.resident_transitions);
    if (resident < std::min(all, least))
      return Invalid("resident_transitions must be at least ", least, ", to be a fair sample");
  } else if (!CheckMemory(config, layout, room_for(all), compute).ok() && !config.lockstep) {
    const double free = FreeBytes(compute.device) - UpdateBytes(config, compute) - kProgramBytes -
                        OverlayBytes(config);
    const double share = kSampleShare * free / DeviceReplay::Bytes(config, layout, room_for(all));
    resident = std::min(all, std::max(least, static_cast<int64_t>(share * all)));
  }
  if (config.lockstep && resident < all)
    return Invalid("lockstep needs the whole replay in memory; leave resident_transitions at 0");
  RETURN_IF_ERROR(CheckMemory(config, layout, room_for(resident), compute));
  return ReplayPlan{room_for(resident), resident == all};
}

absl::Status CheckMemory(const Config& config, const Layout& layout, const ReplaySize& replay,
                         const Compute& compute) {
  const auto replay_bytes = static_cast<double>(DeviceReplay::Bytes(config, layout, replay));
  const double overlay_bytes = OverlayBytes(config);
  const double update_bytes = UpdateBytes(config, compute) + kProgramBytes;
  const double needed = replay_bytes + overlay_bytes + update_bytes;
  const auto available = static_cast<double>(FreeBytes(compute.device));
  if (needed <= available) return absl::OkStatus();
  return Refused(
      "this needs about ", FormatBytes(needed), " of memory on the ",
      compute.device.is_cuda() ? "GPU" : "CPU", ", and ", FormatBytes(available),
      " is free: ", FormatBytes(replay_bytes), " for a replay of ", replay.transitions,
      " transitions, ", FormatBytes(overlay_bytes), " for overlays and ", FormatBytes(update_bytes),
      " for the update. Lower resident_transitions, replay_capacity, image_size or batch_size");
}

absl::Status CheckActorMemory(const Config& config, const Layout& layout, int horizon, int actors) {
  const double episode_bytes = 5.0 * layout.pixels() * SizeEpisodes(config, horizon).second;
  const double needed = (kEnvironmentBytes + episode_bytes) * actors * config.environments;
  const auto available = static_cast<double>(AvailableMemoryBytes());
  if (needed <= available) return absl::OkStatus();
  return Refused(actors, " actors of ", config.environments, " environments need about ",
                 FormatBytes(needed), " of memory, and ", FormatBytes(available),
                 " is free. Lower --actors or environments");
}

int DefaultActors(const Config& config, int horizon, const Compute& compute) {
  if (config.lockstep) return std::min(2, AvailableCores());  // A round has work for two.
  if (!compute.device.is_cuda() && BatchPixels(config) >= kPixelsOfLargeUpdate) return 1;
  const int learner = compute.device.is_cuda() ? 1 : LearnerThreads(config, /*actors=*/1);
  const int with_core = AvailableCores() - learner - 1;  // The evaluator's.
  if (config.free_running) return std::max(1, with_core);
  // An actor takes an episode for each of its environments, and one more needs some left over.
  const int taken = EpisodeLength(config, horizon, 0) * config.environments;
  return std::max(1, std::min(with_core, config.credit_window / taken + 1));
}

int LearnerThreads(const Config& config, int actors) {
  if (config.threads > 0) return config.threads;
  const double pixels = BatchPixels(config);
  // In lockstep they never work at once, and their number must not change the sums.
  const int cores =
      AvailableCores() - (pixels < kPixelsOfLargeUpdate && !config.lockstep ? actors : 0);
  return std::max(1, std::min(cores, static_cast<int>(pixels / kPixelsPerThread)));
}

}  // namespace deguv
