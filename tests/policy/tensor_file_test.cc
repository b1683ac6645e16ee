#include "policy/tensor_file.h"

#include "tests/helpers.h"

namespace deguv {
namespace {

TensorFile Example() {
  return {.tensors = {{"a", at::arange(6, at::kFloat).view({2, 3}).t()},
                      {"count", at::scalar_tensor(7, at::kLong)},
                      {"none", at::zeros({3, 0})}},
          .metadata = {{"note", "two\nlines"}}};
}

TEST(TensorFileTest, RoundTrips) {
  const TensorFile read = ParseTensorFile(Serialise(Example())).value();
  EXPECT_EQ(read.metadata, Example().metadata);
  for (const auto& [name, tensor] : Example().tensors)
    EXPECT_TRUE(read.tensors.at(name).equal(tensor)) << name;
}

TEST(TensorFileTest, NoticesAChangeToAnyByteAndAnyTruncation) {
  const std::string bytes = Serialise(Example());
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_TRUE(absl::IsDataLoss(ParseTensorFile(bytes.substr(0, i)).status())) << i;
    for (int bit = 0; bit < 8; ++bit) {
      std::string changed = bytes;
      changed[i] = static_cast<char>(changed[i] ^ 1 << bit);
      EXPECT_TRUE(absl::IsDataLoss(ParseTensorFile(changed).status())) << i << " " << bit;
    }
  }
}

TEST(TensorFileTest, RefusesANewerFormat) {
  EXPECT_THAT(ParseTensorFile(Serialise({.metadata = {{"format_version", "2"}}})),
              FailsSaying("format version 2"));
}

TEST(TensorFileTest, CopiesAllOrNothing) {
  const NamedTensors targets = {{"a", at::zeros({3, 2})}, {"count", at::zeros({2})}};
  EXPECT_THAT(CopyTensors(Example().tensors, targets), FailsSaying("no tensor count"));
  EXPECT_EQ(targets.at("a").sum().item<float>(), 0);
}

}  // namespace
}  // namespace deguv
