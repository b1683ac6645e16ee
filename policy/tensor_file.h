// Named tensors in the safetensors format, which holds data and never code.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "ops/transfer.h"

namespace deguv {

struct TensorFile {
  NamedTensors tensors;
  std::map<std::string, std::string> metadata;
};

// Adds a format version and a checksum of everything to the metadata.
std::string Serialise(const TensorFile& file);

// DataLoss if the bytes are not what Serialise wrote. The tensors are on the CPU.
absl::StatusOr<TensorFile> ParseTensorFile(std::string_view bytes);

// Copies source[prefix + name] into each of the targets. If any is missing or has another shape,
// copies nothing.
absl::Status CopyTensors(const NamedTensors& source, const NamedTensors& targets,
                         const std::string& prefix = "");

}  // namespace deguv
