// gRPC servers, channels and retries, as every role uses them.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/network.h"
#include "grpcpp/grpcpp.h"

namespace deguv {

inline constexpr int kMaxMessageBytes = 256 << 20;

// Serves until destroyed, with the standard health checks and reflection. Its threads are bounded:
// a call that finds them all taken gets RESOURCE_EXHAUSTED.
class Server {
 public:
  // Port 0 takes a free one.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& address,
                                                       const Network& network,
                                                       std::shared_ptr<grpc::Service> service,
                                                       int largest_request_bytes);
  Server(std::shared_ptr<grpc::Service> service, std::unique_ptr<grpc::Server> server,
         std::string address)
      : service_(std::move(service)), server_(std::move(server)), address_(std::move(address)) {}
  ~Server();

  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  std::shared_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

struct Retry {
  std::optional<absl::Duration> patience;  // By default, the network's.
  bool while_busy = true;                  // If false, a busy peer gives ResourceExhausted.
  std::function<void(const std::string& reason)> on_failure;  // Not called for a busy peer.
};

// The client's end of a connection. One to a frozen or cut-off peer fails within ten seconds.
// Thread-safe.
class Peer {
 public:
  // `role` names the other end in messages.
  static absl::StatusOr<Peer> Connect(const std::string& role, const std::string& address,
                                      const Network& network);

  [[nodiscard]] const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  // Makes `call` with a fresh context and deadline until it succeeds, the other end refuses it
  // for good (FailedPrecondition), patience runs out or a stop is requested (Cancelled). Says why
  // it waits.
  [[nodiscard]] absl::Status Call(absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call,
                                  const std::stop_token& stop, const Retry& retry = {}) const;

 private:
  Peer() = default;

  std::shared_ptr<grpc::Channel> channel_;
  std::string address_, name_;
  absl::Duration patience_;
};

absl::StatusOr<std::vector<Peer>> ConnectShards(const std::vector<std::string>& addresses,
                                                const Network& network);

grpc::Status ToGrpc(const absl::Status& status);

}  // namespace deguv
