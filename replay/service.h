// A shard behind gRPC.
#pragma once

#include <memory>
#include <string>

#include "common/rpc.h"
#include "replay/shard.h"

namespace deguv {

struct ServedShard {
  std::shared_ptr<const Shard> shard;
  std::unique_ptr<Server> server;
};

absl::StatusOr<ServedShard> ServeShard(const Path& folder, const std::string& address,
                                       const Network& network = {},
                                       const std::string& run_name = "");

}  // namespace deguv
