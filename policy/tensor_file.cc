#include "policy/tensor_file.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "common/files.h"
#include "common/status.h"

namespace deguv {
namespace {

using nlohmann::json;

constexpr std::string_view kFormatVersion = "1";
// The header starts with these, so that the checksum has a fixed place. It covers all that
// follows it in the file.
constexpr std::string_view kOpening = R"({"__metadata__":{"crc32c":")";
constexpr size_t kHeaderStart = sizeof(uint64_t);
constexpr size_t kChecksumStart = kHeaderStart + kOpening.size();
constexpr size_t kChecksumDigits = 8;
constexpr uint64_t kLongestHeader = 4 << 20;

const std::map<at::ScalarType, std::string> kTypeNames = {
    {at::kFloat, "F32"}, {at::kLong, "I64"}, {at::kShort, "I16"}, {at::kByte, "U8"}};

std::string ChecksumOf(std::string_view file) {
  return absl::StrFormat("%08x", Checksum(file.substr(kChecksumStart + kChecksumDigits)));
}

// Tensors that overlapped could claim far more memory than the file has bytes.
absl::StatusOr<Tensor> ReadTensor(const json& entry, std::string_view data, size_t& unclaimed) {
  const auto name = entry.at("dtype").get<std::string>();
  const auto type =
      std::ranges::find_if(kTypeNames, [&](const auto& known) { return known.second == name; });
  if (type == kTypeNames.end()) return Damaged("it has an unknown type");
  const auto shape = entry.at("shape").get<std::vector<int64_t>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::pair<size_t, size_t>>();
  auto bytes = static_cast<double>(at::elementSize(type->first));
  for (const int64_t length : shape) bytes *= length < 0 ? NAN : static_cast<double>(length);
  if (begin > end || end > data.size() || end - begin > unclaimed ||
      bytes != static_cast<double>(end - begin)) {
    return Damaged("its shape does not fit its data");
  }
  unclaimed -= end - begin;
  Tensor tensor = at::empty(shape, type->first);
  std::copy_n(data.data() + begin, end - begin, static_cast<char*>(tensor.data_ptr()));
  return tensor;
}

}  // namespace

std::string Serialise(const TensorFile& file) {
  nlohmann::ordered_json header;
  auto& metadata = header["__metadata__"];
  metadata["crc32c"] = std::string(kChecksumDigits, '0');
  metadata["format_version"] = kFormatVersion;
  for (const auto& [key, value] : file.metadata) metadata[key] = value;
  size_t size = 0;
  for (const auto& [name, tensor] : file.tensors) {
    header[name] = {{"dtype", kTypeNames.at(tensor.scalar_type())},
                    {"shape", tensor.sizes().vec()},
                    {"data_offsets", {size, size + tensor.nbytes()}}};
    size += tensor.nbytes();
  }
  std::string text = header.dump(-1, ' ', false, json::error_handler_t::replace);
  text.append((8 - text.size() % 8) % 8, ' ');

  const uint64_t length = text.size();
  std::string bytes;
  bytes.reserve(kHeaderStart + length + size);
  bytes.append(reinterpret_cast<const char*>(&length), sizeof(length)).append(text);
  for (const auto& [name, tensor] : file.tensors) {
    const Tensor host = tensor.detach().cpu().contiguous();
    bytes.append(static_cast<const char*>(host.data_ptr()), host.nbytes());
  }
  return std::move(bytes.replace(kChecksumStart, kChecksumDigits, ChecksumOf(bytes)));
}

absl::StatusOr<TensorFile> ParseTensorFile(std::string_view bytes) {
  if (bytes.size() < kChecksumStart + kChecksumDigits ||
      !bytes.substr(kHeaderStart).starts_with(kOpening)) {
    return Damaged("it does not begin as deguv's safetensors files do");
  }
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), sizeof(length));
  if (length > std::min(kLongestHeader, bytes.size() - kHeaderStart) ||
      bytes.substr(kChecksumStart, kChecksumDigits) != ChecksumOf(bytes)) {
    return Damaged("its checksum does not match, so it was cut short or altered");
  }
  try {
    json header = json::parse(bytes.substr(kHeaderStart, length));
    TensorFile file{.metadata = header.at("__metadata__")};
    if (const std::string& version = file.metadata.at("format_version");
        version != kFormatVersion) {
      return Refused("it has format version ", version, ", and this deguv reads ", kFormatVersion);
    }
    file.metadata.erase("crc32c");
    file.metadata.erase("format_version");
    header.erase("__metadata__");
    const std::string_view data = bytes.substr(kHeaderStart + length);
    size_t unclaimed = data.size();
    for (const auto& [name, entry] : header.items()) {
      ASSIGN_OR_RETURN(file.tensors[name], Within(name, ReadTensor(entry, data, unclaimed)));
    }
    return file;
  } catch (const std::exception& error) {
    return Damaged("its header is malformed: ", error.what());
  }
}

absl::Status CopyTensors(const NamedTensors& source, const NamedTensors& targets,
                         const std::string& prefix) {
  for (const auto& [name, target] : targets) {
    const auto found = source.find(prefix + name);
    if (found == source.end() || found->second.sizes() != target.sizes()) {
      return Damaged("it has no tensor ", prefix, name, " of shape ", c10::str(target.sizes()));
    }
  }
  const at::NoGradGuard no_grad;
  for (const auto& [name, target] : targets) target.copy_(source.at(prefix + name));
  return absl::OkStatus();
}

}  // namespace deguv
