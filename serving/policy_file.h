// An exported policy's ONNX file: the graph, and our metadata around it.
#pragma once

#include "common/files.h"
#include "proto/onnx.pb.h"
#include "serving/card.h"

namespace deguv {

// The graph's value that holds the masks of all pictures but the newest, if there are several.
inline constexpr const char* kEarlierMasks = "earlier_masks";

struct PolicyFile {
  onnx::Graph graph;
  Card card;
  std::string config;      // YAML, as in the run's config.yaml.
  std::string task_files;  // See TaskInfo::files.
};

// By its ending, in any letter case.
bool IsOnnxName(std::string_view name);

std::string Serialise(const PolicyFile& file);

// Tells a foreign file, a damaged one and a newer one apart.
absl::StatusOr<PolicyFile> ParsePolicyFile(std::string_view bytes);
absl::StatusOr<PolicyFile> ReadPolicyFile(const Path& path);

// The graph alone, as a model that a runtime loads.
onnx::Model ModelOf(onnx::Graph graph);

// Removes the nodes and weights that no output needs, given the inputs.
void Prune(onnx::Graph& graph);

}  // namespace deguv
