// An environment that another process steps. See proto/environment.proto.
#pragma once

#include "common/rpc.h"
#include "proto/environment.grpc.pb.h"
#include "sim/tasks.h"

namespace deguv {

struct RemoteLink {
  Peer peer;
  std::stop_token stop;
};

// Reset waits for the other end. A step that fails counts as diverged, which drops its episode.
std::unique_ptr<Environment> MakeRemoteEnvironment(RemoteLink link, const proto::Offer& offer,
                                                   const Rig& rig, const Config& config);

}  // namespace deguv
