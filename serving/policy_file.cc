#include "serving/policy_file.h"

#include <climits>
#include <map>
#include <ranges>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/status.h"

namespace deguv {
namespace {

constexpr const char* kFormatVersion = "1";
constexpr const char* kProducer = "deguv";
constexpr int kIrVersion = 8, kOperatorSet = 18;
constexpr size_t kOpeningBytes = 16;

using Metadata = std::map<std::string, std::string>;

// Other keys are left out, so that users may add their own.
std::string ChecksumOf(const onnx::Graph& graph, Metadata& metadata) {
  std::string all = graph.SerializeAsString();
  for (const char* key : {"deguv.card", "deguv.config", "deguv.task_files"})
    absl::StrAppend(&all, "\n", metadata[key]);
  return absl::StrCat(absl::Hex(Checksum(all), absl::kZeroPad8));
}

template <typename List>
void KeepIf(List& list, const auto& keep) {
  list.erase(std::stable_partition(list.begin(), list.end(), keep), list.end());
}

}  // namespace

bool IsOnnxName(std::string_view name) { return absl::EndsWithIgnoreCase(name, ".onnx"); }

onnx::Model ModelOf(onnx::Graph graph) {
  onnx::Model model;
  model.set_ir_version(kIrVersion);
  model.set_producer_name(kProducer);
  model.add_opset_import()->set_version(kOperatorSet);
  *model.mutable_graph() = std::move(graph);
  return model;
}

std::string Serialise(const PolicyFile& file) {
  Metadata metadata = {{"deguv.format_version", kFormatVersion},
                       {"deguv.card", ToJson(file.card)},
                       {"deguv.config", file.config},
                       {"deguv.task_files", absl::Base64Escape(file.task_files)}};
  metadata["deguv.crc32c"] = ChecksumOf(file.graph, metadata);
  onnx::Model model = ModelOf(file.graph);
  for (const auto& [key, value] : metadata) {
    onnx::Model::Property& property = *model.add_metadata_props();
    property.set_key(key);
    property.set_value(value);
  }
  return model.SerializeAsString();
}

absl::StatusOr<PolicyFile> ParsePolicyFile(std::string_view bytes) {
  onnx::Model model;
  const bool parses = model.ParseFromString(bytes) && model.has_graph();
  Metadata metadata;
  for (const auto& property : model.metadata_props()) metadata[property.key()] = property.value();
  const std::string& version = metadata["deguv.format_version"];
  if (!parses || version.empty()) {
    if (absl::StrContains(bytes.substr(0, kOpeningBytes), kProducer))
      return Damaged("it is damaged: it was cut short or altered");
    return Invalid(parses ? "it is an ONNX file that `deguv export` did not write"
                          : "it is not an ONNX file");
  }
  if (version != kFormatVersion) {
    return Refused("it has format version ", absl::CHexEscape(version.substr(0, kOpeningBytes)),
                   ", and this deguv reads ", kFormatVersion, "; upgrade deguv");
  }
  PolicyFile file{.config = metadata["deguv.config"]};
  if (metadata["deguv.crc32c"] != ChecksumOf(model.graph(), metadata) ||
      !absl::Base64Unescape(metadata["deguv.task_files"], &file.task_files))
    return Damaged("it is damaged: its checksum does not match");
  ASSIGN_OR_RETURN(file.card, Within("its metadata", ParseCard(metadata["deguv.card"])));
  file.graph = std::move(*model.mutable_graph());
  return file;
}

absl::StatusOr<PolicyFile> ReadPolicyFile(const Path& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, INT_MAX));
  return Within(path.string(), ParsePolicyFile(bytes));
}

void Prune(onnx::Graph& graph) {
  std::set<std::string> given;
  std::set<std::string> needed;
  for (const onnx::ValueInfo& input : graph.input()) given.insert(input.name());
  for (const onnx::ValueInfo& output : graph.output()) needed.insert(output.name());
  const auto computed = [&](const onnx::Node& node) {
    return node.output_size() > 0 && needed.contains(node.output(0)) &&
           !given.contains(node.output(0));
  };
  for (const onnx::Node& node : std::views::reverse(graph.node())) {
    if (computed(node)) needed.insert(node.input().begin(), node.input().end());
  }
  KeepIf(*graph.mutable_node(), computed);
  KeepIf(*graph.mutable_initializer(),
         [&](const onnx::Tensor& weight) { return needed.contains(weight.name()); });
}

}  // namespace deguv
