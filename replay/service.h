// A shard behind gRPC.
#pragma once

#include <memory>
#include <string>

#include "common/files.h"
#include "common/rpc.h"
#include "grpcpp/impl/service_type.h"

namespace deguv {

// Serves until destroyed.
struct ShardServer {
  static absl::StatusOr<ShardServer> Start(const Path& folder, const std::string& address,
                                           bool insecure);

  std::unique_ptr<grpc::Service> service;
  std::unique_ptr<Server> server;
};

}  // namespace deguv
