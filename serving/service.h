// An exported policy behind gRPC. See proto/policy.proto.
#pragma once

#include "common/rpc.h"
#include "serving/pilot.h"

namespace deguv {

// The policy must outlive the server.
absl::StatusOr<std::unique_ptr<Server>> ServePolicy(const ExportedPolicy& policy,
                                                    const Framing& framing,
                                                    const std::string& address,
                                                    const Network& network);

}  // namespace deguv
