// Usage: record_updates OUT.safetensors YAML
//
// Makes five updates on Lift, and writes what tests/learner/test_reference.py needs to make them
// again: the weights, the unshifted batches and the draws, with the losses and gradients.

#include <iostream>

#include "actor/exploration.h"
#include "actor/game.h"
#include "common/files.h"
#include "common/status.h"
#include "learner/agent.h"
#include "learner/overlays.h"

namespace deguv {
namespace {

constexpr int kUpdates = 5;
constexpr int kFrames = 40;

void Keep(const NamedTensors& tensors, const std::string& prefix, NamedTensors& record) {
  for (const auto& [name, tensor] : tensors) record[prefix + name] = tensor.detach().clone();
}

absl::Status Record(const Path& path, const std::string& yaml) {
  ASSIGN_OR_RETURN(const Config config, ParseConfig(yaml));
  ASSIGN_OR_RETURN(const TaskInfo* task, FindTask(config.task));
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
  // Biases start at zero and gains at one, where mistakes would hide.
  at::manual_seed(config.seed);
  for (const auto& [name, tensor] : agent.State()) {
    if (tensor.dim() == 1 && !name.starts_with("adam/")) tensor.add_(at::randn_like(tensor), 0.03);
  }

  for (int update = 0; update < kUpdates; ++update) {
    const Draw& draw = agent.draw();
    const Batch batch = unshifted.Sample(draw);
    const int size = config.batch_size;
    Keep(agent.State(), absl::StrCat(update, "/before/"), record);
    Keep({{"colour", batch.now.colour},
          {"depth", batch.now.depth},
          {"state", batch.now.state},
          {"next_colour", batch.next.colour},
          {"next_depth", batch.next.depth},
          {"next_state", batch.next.state},
          {"action", batch.action},
          {"reward", batch.reward},
          {"discount", batch.discount},
          {"shifts", draw.Uniform(Stream::kShift, size, 4)},
          {"augmentation", draw.Uniform(Stream::kAugmentation, size, kAugmentationDraws)},
          {"noise", draw.Normal(Stream::kActionNoise, size, int64_t{2} * layout.action_size)}},
         absl::StrCat(update, "/input/"), record);
    agent.Update(replay.Sample(draw));
    Keep(agent.Gradients(), absl::StrCat(update, "/gradient/"), record);
    Keep(agent.State(), absl::StrCat(update, "/after/"), record);
    for (const auto& [name, value] : agent.Statistics())
      record[absl::StrCat(update, "/statistic/", name)] = at::scalar_tensor(value, at::kFloat);
  }
  std::erase_if(record,
                [](const auto& entry) { return entry.first.find("/adam/") != std::string::npos; });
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
