// Putting an ONNX graph together. Values are known by their names.
#pragma once

#include <map>
#include <variant>

#include "ops/torch.h"
#include "proto/onnx.pb.h"

namespace deguv {

class GraphBuilder {
 public:
  using Integers = std::vector<int64_t>;
  using Attributes = std::map<std::string, std::variant<int64_t, float, Integers>>;

  // Adds a node, and returns its result.
  std::string Add(const std::string& type, const std::vector<std::string>& inputs,
                  const Attributes& attributes = {});

  // From now on, the tensor stands for the value.
  void Bind(const Tensor& tensor, std::string value);
  // The value that a tensor stands for, or else a constant.
  std::string Of(const Tensor& tensor);
  // The same of a tensor or a number, as this type.
  std::string As(const c10::IValue& value, at::ScalarType type);
  std::string List(at::IntArrayRef integers) { return Of(at::tensor(integers, at::kLong)); }

  void AddInput(const std::string& name, const Tensor& tensor);
  void AddOutput(const std::string& name, const Tensor& tensor);
  // Gives a value within the graph a name and a declared shape.
  void Mark(const std::string& name, const Tensor& tensor);

  [[nodiscard]] const onnx::Graph& graph() const { return graph_; }

 private:
  void Rename(const std::string& name, const Tensor& tensor);

  onnx::Graph graph_;
  std::map<const c10::TensorImpl*, std::pair<Tensor, std::string>> bound_;
  std::map<std::string, std::string> constants_;  // By their contents, so that each is stored once.
};

}  // namespace deguv
