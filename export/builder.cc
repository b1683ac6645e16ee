#include "export/builder.h"

#include "absl/strings/str_cat.h"

namespace deguv {
namespace {

int64_t OnnxType(at::ScalarType type) {
  static const std::map<at::ScalarType, onnx::Tensor::Type> kTypes = {
      {at::kFloat, onnx::Tensor::FLOAT},   {at::kByte, onnx::Tensor::UINT8},
      {at::kUInt16, onnx::Tensor::UINT16}, {at::kInt, onnx::Tensor::INT32},
      {at::kLong, onnx::Tensor::INT64},    {at::kBool, onnx::Tensor::BOOL},
      {at::kDouble, onnx::Tensor::DOUBLE}};
  TORCH_CHECK(kTypes.contains(type), "tensors of ", type, " cannot be exported");
  return kTypes.at(type);
}

void Describe(const std::string& name, const Tensor& tensor, onnx::ValueInfo& info) {
  info.set_name(name);
  onnx::ValueInfo::TensorType& type = *info.mutable_type()->mutable_tensor_type();
  type.set_elem_type(static_cast<int>(OnnxType(tensor.scalar_type())));
  for (const int64_t size : tensor.sizes()) type.mutable_shape()->add_dim()->set_dim_value(size);
}

}  // namespace

std::string GraphBuilder::Add(const std::string& type, const std::vector<std::string>& inputs,
                              const Attributes& attributes) {
  onnx::Node& node = *graph_.add_node();
  node.set_op_type(type);
  node.mutable_input()->Assign(inputs.begin(), inputs.end());
  node.add_output(absl::StrCat(type, "_", graph_.node_size()));
  for (const auto& [name, value] : attributes) {
    onnx::Attribute& attribute = *node.add_attribute();
    attribute.set_name(name);
    if (const auto* integer = std::get_if<int64_t>(&value)) {
      attribute.set_type(onnx::Attribute::INT);
      attribute.set_i(*integer);
    } else if (const auto* real = std::get_if<float>(&value)) {
      attribute.set_type(onnx::Attribute::FLOAT);
      attribute.set_f(*real);
    } else {
      attribute.set_type(onnx::Attribute::INTS);
      for (const int64_t item : std::get<Integers>(value)) attribute.add_ints(item);
    }
  }
  return node.output(0);
}

void GraphBuilder::Bind(const Tensor& tensor, std::string value) {
  bound_[tensor.unsafeGetTensorImpl()] = {tensor, std::move(value)};
}

std::string GraphBuilder::Of(const Tensor& tensor) {
  if (const auto found = bound_.find(tensor.unsafeGetTensorImpl()); found != bound_.end())
    return found->second.second;
  const Tensor dense = tensor.contiguous();
  onnx::Tensor constant;
  constant.mutable_dims()->Assign(dense.sizes().begin(), dense.sizes().end());
  constant.set_data_type(static_cast<int>(OnnxType(dense.scalar_type())));
  constant.set_raw_data(
      std::string_view(static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()));
  std::string& name = constants_[constant.SerializeAsString()];
  if (name.empty()) {
    name = absl::StrCat("constant_", constants_.size());
    constant.set_name(name);
    *graph_.add_initializer() = std::move(constant);
  }
  return name;
}

std::string GraphBuilder::As(const c10::IValue& value, at::ScalarType type) {
  if (!value.isTensor()) return Of(at::scalar_tensor(value.toScalar(), type));
  const Tensor& tensor = value.toTensor();
  if (tensor.scalar_type() == type) return Of(tensor);
  if (!bound_.contains(tensor.unsafeGetTensorImpl())) return Of(tensor.to(type));
  return Add("Cast", {Of(tensor)}, {{"to", OnnxType(type)}});
}

void GraphBuilder::AddInput(const std::string& name, const Tensor& tensor) {
  Describe(name, tensor, *graph_.add_input());
  Bind(tensor, name);
}

void GraphBuilder::AddOutput(const std::string& name, const Tensor& tensor) {
  Rename(name, tensor);
  Describe(name, tensor, *graph_.add_output());
}

void GraphBuilder::Mark(const std::string& name, const Tensor& tensor) {
  Rename(name, tensor);
  Describe(name, tensor, *graph_.add_value_info());
}

void GraphBuilder::Rename(const std::string& name, const Tensor& tensor) {
  Add("Identity", {Of(tensor)});
  graph_.mutable_node()->rbegin()->set_output(0, name);
  Bind(tensor, name);
}

}  // namespace deguv
