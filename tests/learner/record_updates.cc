// Usage: record_updates OUT.safetensors YAML
//
// Makes five updates on random actions, and writes what tests/learner/test_reference.py needs to
// make them again: the weights, the unshifted batches and the draws, with the losses and gradients.

#include <iostream>

#include "absl/strings/match.h"
#include "actor/exploration.h"
#include "actor/game.h"
#include "common/files.h"
#include "common/status.h"
#include "learner/agent.h"
#include "learner/overlays.h"
#include "sim/experiment.h"

namespace deguv {
namespace {

constexpr int kUpdates = 5;
constexpr int kFrames = 40;

void Keep(const NamedTensors& tensors, const std::string& prefix, NamedTensors& record) {
  for (const auto& [name, tensor] : tensors) record[prefix + name] = tensor.detach().clone();
}

void KeepDraws(const Draw& draw, const std::string& prefix, NamedTensors& record) {
  constexpr int kEnough = 81 * 64;
  Keep({{"shift", draw.Uniform(Stream::kShift, 1, kEnough)[0]},
        {"crop", draw.Uniform(Stream::kCrop, 1, kEnough)[0]},
        {"strong", draw.Uniform(Stream::kAugmentation, 1, kEnough)[0]},
        {"normal", draw.Normal(Stream::kAugmentation, 1, kEnough)[0]}},
       prefix, record);
}

void KeepInput(const Config& config, const DeviceReplay& unshifted, const Draw& draw,
               const std::string& prefix, NamedTensors& record) {
  const Draw own = draw.Fork(1);  // The auxiliary loss's.
  const Batch batch = unshifted.Sample(draw);
  const Tensor others =
      unshifted.DrawRows(own, config.auxiliary_loss == "soda" ? config.soda_batch_size : 1);
  for (const auto& [name, seen] :
       {std::pair("now/", batch.now),
        {"next/", batch.next},
        {"one_step/", unshifted.Observe(batch.rows, DeviceReplay::kAfterOneStep, draw)},
        {"other/", unshifted.Observe(others, DeviceReplay::kNow, draw)}})
    Keep({{"colour", seen.colour}, {"depth", seen.depth}}, prefix + name, record);
  Keep({{"state", batch.now.state},
        {"next_state", batch.next.state},
        {"action", batch.action},
        {"reward", batch.reward},
        {"discount", batch.discount},
        {"noise", draw.Normal(Stream::kActionNoise, config.batch_size, 2 * batch.action.size(1))},
        {"fill", own.Uniform(Stream::kFill, 1, 1)[0][0]}},
       prefix, record);
  for (const auto& [name, fork] : {std::pair("critic/", draw),
                                   {"next/", draw.Fork(0)},
                                   {"auxiliary/", own},
                                   {"second/", own.Fork(0)}})
    KeepDraws(fork, prefix + "draws/" + name, record);
}

absl::Status Record(const Path& path, const std::string& yaml) {
  ASSIGN_OR_RETURN(const Settings settings, ParseSettings(yaml));
  ASSIGN_OR_RETURN(const Experiment experiment, Experiment::Make(settings));
  const auto& [config, task] = experiment;
  ASSIGN_OR_RETURN(const Compute compute, ChooseCompute(config));
  const Layout layout = task->LayoutFor(config);
  ASSIGN_OR_RETURN(auto environment, task->make(config, {}));
  Game game(std::move(environment), config, layout);
  Exploration exploration(config.seed, layout.action_size, 0);
  RETURN_IF_ERROR(game.Begin(config.seed, 0, kFrames));
  while (!game.over()) game.Advance(exploration.UniformAction());

  Config still = config;
  still.shift = 0;
  DeviceReplay replay(config, layout, {kFrames, kFrames + 1}, compute.device);
  DeviceReplay unshifted(still, layout, {kFrames, kFrames + 1}, compute.device);
  replay.Add(game.episode());
  unshifted.Add(game.episode());

  NamedTensors record;
  ASSIGN_OR_RETURN(record["overlays"], MakeOverlays(config));
  Agent agent(config, layout, compute, record["overlays"]);
  // Biases and some weights start at zero, and gains at one, where mistakes would hide.
  at::manual_seed(config.seed);
  for (const auto& [name, tensor] : agent.State()) {
    if (tensor.dim() == 0 || name.starts_with("adam/")) continue;
    tensor.add_(at::randn_like(tensor), tensor.dim() == 1 ? 0.03 : 0.003);
  }

  for (int update = 0; update < kUpdates; ++update) {
    Keep(agent.State(), absl::StrCat(update, "/before/"), record);
    KeepInput(config, unshifted, agent.draw(), absl::StrCat(update, "/input/"), record);
    agent.Update(replay);
    Keep(agent.Gradients(), absl::StrCat(update, "/gradient/"), record);
    Keep(agent.State(), absl::StrCat(update, "/after/"), record);
    for (const auto& [name, value] : agent.Statistics())
      record[absl::StrCat(update, "/statistic/", name)] = at::scalar_tensor(value, at::kFloat);
  }
  std::erase_if(record, [](const auto& entry) {
    const auto names = [&](std::string_view part) { return absl::StrContains(entry.first, part); };
    return (names("/adam/") && !names(".conv")) || names(kEvaluationPrefix);
  });
  return WriteFileAtomically(path, Serialise({.tensors = record}));
}

}  // namespace
}  // namespace deguv

int main(int argc, char** argv) try {
  const absl::Status status = argc == 3 ? deguv::Record(argv[1], argv[2])
                                        : deguv::Invalid("usage: record_updates OUT YAML");
  std::cerr << status.message();
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
