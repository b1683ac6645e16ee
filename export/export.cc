#include "export/export.h"

#include "common/random.h"
#include "common/status.h"
#include "export/operators.h"

namespace deguv {
namespace {

// A Sight, in tensors.
struct Inputs {
  explicit Inputs(const Card& card)
      : colour(at::zeros({card.frame_stack, card.image_size, card.image_size, 3}, at::kByte)),
        depth(at::zeros({card.frame_stack, card.image_size, card.image_size}, at::kUInt16)),
        commands(at::zeros(card.commands())),
        proprioception(at::zeros(card.proprioception)) {}

  void Copy(const Sight& sight) const {
    std::ranges::copy(sight.colour, colour.data_ptr<uint8_t>());
    std::ranges::copy(sight.depth, depth.data_ptr<uint16_t>());
    std::ranges::copy(sight.commands, commands.data_ptr<float>());
    std::ranges::copy(sight.proprioception, proprioception.data_ptr<float>());
  }

  [[nodiscard]] Observation Batch() const {
    Tensor state = at::cat({commands, proprioception}).unsqueeze(0);
    return {colour.permute({0, 3, 1, 2}).contiguous().unsqueeze(0), depth.unsqueeze(0), state};
  }

  Tensor colour, depth, commands, proprioception;
};

Tensor Decide(const Policy& policy, const Card& card, const Observation& seen, const Tensor& mask) {
  return policy.Act(seen, mask, at::zeros({1, card.rig.action_size()})).squeeze(0);
}

bool Reads(const onnx::Graph& graph, std::string_view name) {
  return std::ranges::any_of(graph.node(), [&](const onnx::Node& node) {
    return std::ranges::count(node.input(), name) > 0;
  });
}

}  // namespace

absl::Status TraceGraph(const Policy& policy, PolicyFile& file) {
  const at::NoGradGuard no_grad;
  const Inputs inputs(file.card);
  GraphBuilder graph;
  std::vector<Tensor> traced;
  for (const auto& [name, tensor] : {std::pair("colour", inputs.colour),
                                     {"depth", inputs.depth},
                                     {"commands", inputs.commands},
                                     {"proprioception", inputs.proprioception}}) {
    if (tensor.numel() > 0) graph.AddInput(name, traced.emplace_back(tensor));
  }
  const auto record = [&](const std::function<Tensor()>& code) -> absl::StatusOr<Tensor> {
    Tensor result;
    const std::vector<Call> calls = Trace(traced, [&] { result = code(); });
    RETURN_IF_ERROR(Translate(calls, graph));
    return traced.emplace_back(result);
  };
  const auto masks = [&](int64_t first, int64_t end) {
    const Observation all = inputs.Batch();
    const auto some = [&](const Tensor& stack) { return stack.slice(1, first, end).contiguous(); };
    return policy.Mask({some(all.colour), some(all.depth)}).squeeze(0);
  };

  // Masking the newest picture apart lets a runtime keep the others' masks: see ExportedPolicy.
  const int64_t newest = file.card.frame_stack - 1;
  ASSIGN_OR_RETURN(Tensor mask, record([&] { return masks(newest, newest + 1); }));
  if (newest > 0) {
    ASSIGN_OR_RETURN(const Tensor earlier, record([&] { return masks(0, newest); }));
    graph.Mark(kEarlierMasks, earlier);
    ASSIGN_OR_RETURN(mask, record([&] { return at::cat({earlier, mask}); }));
  }
  ASSIGN_OR_RETURN(const Tensor action, record([&] {
                     return Decide(policy, file.card, inputs.Batch(), mask.unsqueeze(0));
                   }));
  graph.AddOutput("action", action);
  graph.AddOutput("mask", mask);
  file.graph = graph.graph();
  file.graph.set_name("policy");
  Prune(file.graph);
  file.card.reads_depth = Reads(file.graph, "depth");
  return absl::OkStatus();
}

absl::StatusOr<double> LargestDifference(const Policy& policy, const ExportedPolicy& exported,
                                         std::span<const Frame> frames) {
  const at::NoGradGuard no_grad;
  const Inputs inputs(exported.card);
  Pilot pilot(exported);
  Random random(0);
  std::vector<float> proprioception(exported.card.proprioception);
  std::vector<Tensor> differences;
  const auto compare = [&](const Tensor& ours, std::span<const float> theirs) {
    differences.push_back(ours.flatten() - at::tensor(at::ArrayRef(theirs.data(), theirs.size())));
  };
  for (const Frame& frame : frames) {
    for (float& value : proprioception) value = static_cast<float>(random.Uniform(-1, 1));
    RETURN_IF_ERROR(pilot.Act(frame, proprioception));
    inputs.Copy(pilot.sight());
    Observation seen = inputs.Batch();
    seen.depth = seen.depth.view(at::kShort);
    const Tensor mask = policy.Mask(seen);
    compare(mask[0][-1], pilot.mask());
    compare(Decide(policy, exported.card, seen, mask), pilot.action());
  }
  return at::cat(differences).abs().max().item<double>();
}

}  // namespace deguv
