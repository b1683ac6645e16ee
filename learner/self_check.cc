#include "learner/self_check.h"

#include "absl/cleanup/cleanup.h"
#include "common/noise_episode.h"
#include "common/status.h"
#include "learner/agent.h"
#include "learner/overlays.h"

namespace deguv {
namespace {

constexpr int kBatch = 16;
constexpr int kWidth = 64;
constexpr int kTransitions = 20;
constexpr double kTolerance = 0.05;

// A small learner. Its replay holds two episodes, so a third moves the window.
struct Trial {
  Trial(const Config& config, const Compute& compute)
      : layout{.image_size = config.image_size, .action_size = 3, .state_size = 2},
        replay(config, layout, {2 * int64_t{kTransitions}, 2 * int64_t{kTransitions + 1}},
               compute.device),
        agent(config, layout, compute, MakeOverlays(config).value()) {
    AddEpisode(/*seed=*/0);
  }

  void AddEpisode(uint64_t seed) {
    replay.Add(NoiseEpisode(layout, kTransitions, seed, /*farthest=*/1500));
  }

  // By optimiser, each as one vector.
  [[nodiscard]] NamedTensors Gradients() const {
    NamedTensors joined;
    const Download download(agent.Gradients());
    for (const auto& [name, gradient] : download.Await()) {
      Tensor& all = joined["the " + name.substr(0, name.find('/')) + " gradient"];
      all = all.defined() ? at::cat({all, gradient.flatten()}) : gradient.flatten();
    }
    return joined;
  }

  Layout layout;
  DeviceReplay replay;
  Agent agent;
};

// In the device's own precision. The numbers are small and whole, so none is rounded, and no ReLU
// opens on one side alone.
absl::Status CheckConvolutions(const Config& config, const Compute& compute) {
  at::Generator generator = at::detail::createCPUGenerator(1);
  const auto numbers = [&](at::IntArrayRef shape, double density) {
    const Tensor kept = at::rand(shape, generator) < density;
    return (at::randint(-1, 2, shape, generator) * kept).to(compute.floats()).requires_grad_();
  };
  std::vector<ConvShape> shapes = EncoderShapes(config);
  shapes.push_back(MaskerShape(config, config.masker == "rgb" ? 3 : 1));
  for (const ConvShape& shape : shapes) {
    std::vector<Tensor> leaves = {numbers(
        {config.batch_size, shape.layers[0].inputs, shape.image_size, shape.image_size}, 1)};
    for (const ConvLayer& layer : shape.layers) {
      const int taps = layer.kernel * layer.kernel * layer.inputs;
      leaves.push_back(numbers({layer.kernel, layer.kernel, layer.inputs, layer.outputs},
                               (shape.layers.size() > 4 ? 3.0 : 6.0) / taps));
      leaves.push_back(numbers({layer.outputs}, 1));
    }
    const auto results = [&](const Tensor& output) {
      NamedTensors named = {{"the output", output}};
      int index = 0;
      for (const Tensor& gradient : torch::autograd::grad({output}, leaves, {output.detach()}))
        named[absl::StrCat("gradient ", index++)] = gradient;
      return named;
    };
    // Memory that a kernel wrongly reads before writing now holds NaN.
    at::full({1 << 22}, NAN, compute.floats());
    const at::TensorList parameters = at::TensorList(leaves).slice(1);
    const ConvStack fused(shape, compute);
    const ConvStack plain(shape, {.device = compute.device});
    const NamedTensors found = results(fused(leaves[0], parameters));
    RETURN_IF_ERROR(CompareTensors(found, results(plain.Plain(leaves[0], parameters))));
  }
  return absl::OkStatus();
}

// In fp32, in which two devices can agree closely.
absl::Status CheckUpdate(const Config& config, const Compute& compute) {
  const Compute exact{.device = compute.device, .fused = compute.fused};
  UsePrecision(exact);
  const absl::Cleanup restore = [&] { UsePrecision(compute); };
  Trial trial(config, exact);
  Trial on_cpu(config, {});
  for (Trial* each : {&trial, &on_cpu}) each->agent.Update(each->replay);
  return CompareTensors(trial.Gradients(), on_cpu.Gradients());
}

// Both sides start each update from one state, and new episodes keep arriving.
absl::Status CheckRepetition(const Config& config, const Compute& compute) {
  Trial repeated(config, compute);
  Trial direct(config, compute);
  for (int update = 1; update <= direct.agent.period() * (Repeater::kRehearsals + 3); ++update) {
    RETURN_IF_ERROR(direct.agent.Restore(repeated.agent.State()));
    for (Trial* each : {&repeated, &direct}) each->AddEpisode(update);
    repeated.agent.Update(repeated.replay);
    direct.agent.UpdateDirectly(direct.replay);
    RETURN_IF_ERROR(Within(absl::StrCat("update ", update),
                           CompareTensors(repeated.Gradients(), direct.Gradients())));
  }
  return repeated.agent.CheckHealth();
}

DeviceCheck Small(std::string name, decltype(CheckUpdate)* check) {
  return {std::move(name), [check](Config config, const Compute& compute) {
            config.batch_size = config.soda_batch_size = config.overlay_images = kBatch;
            std::ranges::fill(config.hidden_sizes, kWidth);
            config.encoder_linear = std::min(config.encoder_linear, kWidth);
            config.overlay_folder.clear();
            return check(config, compute);
          }};
}

}  // namespace

absl::Status CompareTensors(const NamedTensors& found, const NamedTensors& expected) {
  for (const auto& [name, right] : expected) {
    const auto error = ((found.at(name) - right).norm() / (right.norm() + 1e-12)).item<double>();
    if (std::isnan(error) || error > kTolerance)
      return absl::InternalError(absl::StrCat(name, " is off by ", error, " of its length"));
  }
  return absl::OkStatus();
}

const std::vector<DeviceCheck>& DeviceChecks() {
  static const std::vector<DeviceCheck> kChecks = {
      Small("fused convolutions against plain ones", CheckConvolutions),
      Small("an update against the CPU's", CheckUpdate),
      Small("replayed updates against direct ones", CheckRepetition)};
  return kChecks;
}

absl::Status CheckDevice(const Config& config, const Compute& compute) {
  for (const DeviceCheck& check : DeviceChecks()) {
    if (const absl::Status status = check.run(config, compute); !status.ok()) {
      return absl::InternalError(absl::StrCat("on ", compute.Describe(), ", the check of ",
                                              check.name, " failed: ", status.message(),
                                              ". Try --set gpu_fusion=false, or --device cpu"));
    }
  }
  return absl::OkStatus();
}

}  // namespace deguv
