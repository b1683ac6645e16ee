// Fuzzes what reads checkpoints and weights. Each input is read as it is, and again with its
// header's length and its checksum put right, so that they do not hide the code behind them.

#include "absl/strings/str_format.h"
#include "learner/checkpoint.h"
#include "tests/fuzz/corpus.h"

namespace deguv {
namespace {

constexpr size_t kChecksumStart = 35;
constexpr size_t kChecksumEnd = 43;

void Read(std::string_view bytes) {
  const auto checkpoint = ParseCheckpoint(bytes);
  if (!checkpoint.ok()) return;
  size_t tensor_bytes = 0;
  for (const auto& [name, tensor] : checkpoint->tensors) tensor_bytes += tensor.nbytes();
  CHECK_LE(tensor_bytes, bytes.size());
  CHECK_OK(ParseConfig(ToYaml(checkpoint->config)).status());
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const std::string sound = Serialise(
      {.tensors = {{"a", at::ones({2, 3})}, {"b", at::zeros({}, at::kLong)}, {"c", at::ones({0})}},
       .metadata = {{"config", "seed: 2\nhidden_sizes: [8, 8]\ntask: a\nlockstep: no\nframes: 1e3"},
                    {"progress", R"({"run":1,"epoch":1,"frames":2,"transitions":1,"updates":0,)"
                                 R"("lost_frames":0,"lost_transitions":0,"seconds":0.5})"}}});
  CHECK_OK(ParseCheckpoint(sound).status());
  AddToCorpus("sound", sound);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  Read(bytes);
  const size_t header_end = bytes.rfind("}}");
  if (header_end == std::string::npos || header_end < kChecksumEnd) return 0;
  bytes.replace(0, sizeof(uint64_t), BytesOf(uint64_t{header_end + 2 - sizeof(uint64_t)}));
  const uint32_t checksum = Checksum(std::string_view(bytes).substr(kChecksumEnd));
  Read(bytes.replace(kChecksumStart, kChecksumEnd - kChecksumStart,
                     absl::StrFormat("%08x", checksum)));
  return 0;
}

}  // namespace deguv
