// Episodes to chunks and back, without loss. proto/replay.proto describes the bytes.
#pragma once

#include "absl/status/statusor.h"
#include "common/frame.h"
#include "proto/replay.pb.h"
#include "replay/catalogue.h"

namespace deguv {

// Fills in everything but the chunk's name, lease and policy version.
proto::Chunk EncodeChunk(const Episode& episode, const Layout& layout);

// Passes exactly those that DecodeChunk can read, at a fraction of its cost.
absl::Status CheckChunk(const proto::Chunk& chunk, const Layout& layout);

absl::StatusOr<Episode> DecodeChunk(const proto::Chunk& chunk, const Layout& layout);

ChunkFacts FactsOf(const proto::Chunk& chunk);

proto::Layout ToProto(const Layout& layout);
Layout FromProto(const proto::Layout& layout);
proto::Totals ToProto(const Totals& totals);
Totals FromProto(const proto::Totals& totals);

}  // namespace deguv
