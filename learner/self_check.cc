#include "learner/self_check.h"

#include "common/noise_episode.h"
#include "common/presets.h"
#include "common/status.h"
#include "learner/agent.h"
#include "learner/overlays.h"

namespace deguv {
namespace {

constexpr Layout kLayout{.image_size = 24, .action_size = 3, .state_size = 2};
constexpr int kTransitions = 20;

// By optimiser, each as one vector on the CPU.
NamedTensors GradientsOfOneUpdate(const Config& config, const Compute& compute,
                                  const Tensor& overlays) {
  DeviceReplay replay(config, kLayout, {kTransitions, kTransitions + 1}, compute.device);
  replay.Add(NoiseEpisode(kLayout, kTransitions, /*seed=*/1, /*farthest=*/1500));
  Agent agent(config, kLayout, compute, overlays);
  agent.Update(replay.Sample(agent.draw()));
  NamedTensors joined;
  for (const auto& [name, gradient] : agent.Gradients()) {
    Tensor& all = joined[name.substr(0, name.find('/'))];
    all = all.defined() ? at::cat({all, gradient.cpu().flatten()}) : gradient.cpu().flatten();
  }
  return joined;
}

}  // namespace

absl::Status CheckAgainstCpu(const Compute& compute, double tolerance) {
  for (const NamedSettings& preset : Presets()) {
    ASSIGN_OR_RETURN(const Config config,
                     MakeConfig({{"preset", preset.name},
                                 {"image_size", absl::StrCat(kLayout.image_size)},
                                 {"hidden_sizes", "[64, 64]"},
                                 {"batch_size", "32"},
                                 {"overlay_images", "8"}}));
    ASSIGN_OR_RETURN(const Tensor overlays, MakeOverlays(config));
    const NamedTensors found = GradientsOfOneUpdate(config, compute, overlays);
    for (const auto& [name, expected] : GradientsOfOneUpdate(config, {}, overlays)) {
      const auto error =
          ((found.at(name) - expected).norm() / (expected.norm() + 1e-12)).item<double>();
      if (std::isnan(error) || error > tolerance) {
        return absl::InternalError(absl::StrCat("on ", compute.Describe(), ", the ", name,
                                                " gradient of a trial ", preset.name,
                                                " update differs from the CPU's by ", error,
                                                " of its length; --device cpu avoids this device"));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace deguv
