// The meaning of a shard's files, and how they are read back. See proto/replay.proto.
#pragma once

#include "proto/replay.pb.h"
#include "replay/catalogue.h"

namespace deguv {

// For a segment that follows all that the catalogue lists.
std::string SegmentHeader(const proto::Binding& binding, const Catalogue& catalogue);

// What is intact in one file.
struct SegmentContents {
  struct Record {
    int64_t start, end;
    proto::Chunk chunk;
  };

  // Of the last intact record.
  [[nodiscard]] int64_t end() const { return records.empty() ? header_end : records.back().end; }

  std::optional<proto::SegmentHeader> header;
  std::vector<Record> records;
  int64_t size = 0, header_end = 0;
  int64_t unreadable = 0;  // Bytes.
};

// Changes nothing. Refuses a newer format.
absl::StatusOr<SegmentContents> ReadSegment(const Path& path);

struct Recovered {
  proto::Binding binding;  // As much of it as the files tell; its run is 0 if they tell nothing.
  Catalogue catalogue;
};

// Passes over torn and damaged records, saying so, and makes the rest durable.
absl::StatusOr<Recovered> RecoverSegments(const Path& folder);

}  // namespace deguv
