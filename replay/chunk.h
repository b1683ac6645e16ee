// Episodes to chunks and back, without loss. proto/replay.proto describes the bytes.
#pragma once

#include "absl/status/statusor.h"
#include "common/frame.h"
#include "proto/replay.pb.h"

namespace deguv {

// Fills in everything but the chunk's name, lease and policy version.
proto::Chunk EncodeChunk(const Episode& episode, const Layout& layout);

// Checks sizes and numbers, but does not decompress.
absl::Status CheckChunk(const proto::Chunk& chunk, const Layout& layout);

absl::StatusOr<Episode> DecodeChunk(const proto::Chunk& chunk, const Layout& layout);

proto::Layout ToProto(const Layout& layout);
Layout FromProto(const proto::Layout& layout);

}  // namespace deguv
