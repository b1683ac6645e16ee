#include "replay/records.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "common/files.h"

namespace deguv {
namespace {

struct Header {
  uint32_t length, length_checksum, payload_checksum;
};
static_assert(sizeof(Header) == kRecordHeaderBytes);

}  // namespace

std::string MakeRecord(std::string_view payload) {
  const auto length = static_cast<uint32_t>(payload.size());
  const Header header{length, Checksum(BytesOf(length)), Checksum(payload)};
  return absl::StrCat(BytesOf(header), payload);
}

std::optional<std::string_view> ReadRecord(std::string_view bytes) {
  Header header{};
  if (bytes.size() < sizeof(header)) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof(header));
  if (Checksum(BytesOf(header.length)) != header.length_checksum) return std::nullopt;
  const std::string_view payload = bytes.substr(sizeof(header), header.length);
  if (payload.size() != header.length || Checksum(payload) != header.payload_checksum)
    return std::nullopt;
  return payload;
}

}  // namespace deguv
