// The meaning of a shard's files, and how they are read back. See proto/replay.proto.
#pragma once

#include "proto/replay.pb.h"
#include "replay/catalogue.h"

namespace deguv {

// For a segment that follows all that the catalogue lists.
std::string SegmentHeader(const proto::Binding& binding, const Catalogue& catalogue);

struct Recovered {
  proto::Binding binding;  // As much of it as the files tell; its run is 0 if they tell nothing.
  Catalogue catalogue;
};

// Passes over torn and damaged records, saying so, and makes the rest durable.
absl::StatusOr<Recovered> RecoverSegments(const Path& folder);

}  // namespace deguv
