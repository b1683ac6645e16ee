// A shard behind gRPC.
#pragma once

#include <memory>
#include <string>

#include "common/files.h"
#include "common/rpc.h"

namespace deguv {

absl::StatusOr<std::unique_ptr<Server>> ServeShard(const Path& folder, const std::string& address,
                                                   bool insecure);

}  // namespace deguv
