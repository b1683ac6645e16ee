// gRPC servers, channels and retries, as every role uses them.
#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "grpcpp/grpcpp.h"

namespace deguv {

inline constexpr int kMaxMessageBytes = 256 << 20;
inline constexpr const char* kFreeLoopbackPort = "127.0.0.1:0";

struct Address {
  [[nodiscard]] std::string ToString() const;
  std::string host;
  int port = 0;
};

// Reads "host:port". Traffic is not encrypted, so any host but loopback needs `insecure`.
absl::StatusOr<Address> ParseAddress(const std::string& text, bool insecure);

// Serves until destroyed.
class Server {
 public:
  // Port 0 takes a free one.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& address, bool insecure,
                                                       std::shared_ptr<grpc::Service> service);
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

// The client's end of a connection. Thread-safe.
class Peer {
 public:
  // `role` names the other end in messages.
  static absl::StatusOr<Peer> Connect(const std::string& role, const std::string& address,
                                      bool insecure);

  [[nodiscard]] const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  // Makes `call` with a fresh context and deadline until it succeeds, the other end refuses it
  // for good, `patience` runs out or a stop is requested (Cancelled). Says why it waits.
  [[nodiscard]] absl::Status Call(absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call,
                                  const std::stop_token& stop,
                                  absl::Duration patience = absl::Minutes(5)) const;

 private:
  Peer(std::shared_ptr<grpc::Channel> channel, std::string name)
      : channel_(std::move(channel)), name_(std::move(name)) {}

  std::shared_ptr<grpc::Channel> channel_;
  std::string name_;
};

grpc::Status ToGrpc(const absl::Status& status);

}  // namespace deguv
