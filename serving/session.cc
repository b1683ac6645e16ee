#include "serving/session.h"

#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include "common/status.h"
#include "serving/policy_file.h"

namespace deguv {
namespace {

struct Ports {
  explicit Ports(const google::protobuf::RepeatedPtrField<onnx::ValueInfo>& values)
      : infos(values.begin(), values.end()) {
    for (const onnx::ValueInfo& info : infos) {
      names.push_back(info.name().c_str());
      std::vector<int64_t>& shape = shapes.emplace_back();
      for (const auto& dim : info.type().tensor_type().shape().dim())
        shape.push_back(dim.dim_value());
    }
  }

  [[nodiscard]] std::vector<Ort::Value> Bind(const Session::Buffers& buffers) const {
    static const auto kMemory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
    std::vector<Ort::Value> values;
    for (size_t i = 0; i < infos.size(); ++i) {
      const std::span<std::byte> bytes = buffers.at(names[i]);
      values.push_back(Ort::Value::CreateTensor(
          kMemory, bytes.data(), bytes.size(), shapes[i].data(), shapes[i].size(),
          static_cast<ONNXTensorElementDataType>(infos[i].type().tensor_type().elem_type())));
    }
    return values;
  }

  std::vector<onnx::ValueInfo> infos;
  std::vector<const char*> names;
  std::vector<std::vector<int64_t>> shapes;
};

Ort::Session Load(onnx::Graph graph) {
  static auto* const kEnvironment = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "deguv");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  const std::string bytes = ModelOf(std::move(graph)).SerializeAsString();
  return {*kEnvironment, bytes.data(), bytes.size(), options};
}

class OrtSession final : public Session {
 public:
  explicit OrtSession(onnx::Graph graph)
      : inputs_(graph.input()), outputs_(graph.output()), session_(Load(std::move(graph))) {}

  [[nodiscard]] absl::Status Run(const Buffers& buffers) const override {
    try {
      const std::vector<Ort::Value> inputs = inputs_.Bind(buffers);
      std::vector<Ort::Value> outputs = outputs_.Bind(buffers);
      session_.Run(Ort::RunOptions(nullptr), inputs_.names.data(), inputs.data(), inputs.size(),
                   outputs_.names.data(), outputs.data(), outputs.size());
      return absl::OkStatus();
    } catch (const std::exception& error) {
      return absl::InternalError(
          absl::StrCat("ONNX Runtime cannot run the policy: ", error.what()));
    }
  }

 private:
  const Ports inputs_, outputs_;
  mutable Ort::Session session_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Session>> Session::Open(onnx::Graph graph) {
  try {
    return std::make_unique<OrtSession>(std::move(graph));
  } catch (const Ort::Exception& error) {
    return Invalid("ONNX Runtime cannot load the policy: ", error.what());
  }
}

}  // namespace deguv
