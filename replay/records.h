// The checksummed records that a segment file is made of. See proto/replay.proto.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace deguv {

inline constexpr int kRecordHeaderBytes = 12;

std::string MakeRecord(std::string_view payload);

// The payload, if an intact record starts at the first byte.
std::optional<std::string_view> ReadRecord(std::string_view bytes);

}  // namespace deguv
