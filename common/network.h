// Addresses, and which of them a process may use.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/credentials.h"

namespace deguv {

inline constexpr const char* kFreeLoopbackPort = "127.0.0.1:0";

// How a process meets others. The default allows only loopback.
struct Network {
  std::optional<Credentials> credentials;      // With them, all gRPC traffic is mutual TLS.
  bool insecure = false;                       // Allows any address without them.
  absl::Duration patience = absl::Minutes(5);  // For a role that is away.
};

struct Address {
  [[nodiscard]] std::string ToString() const;
  [[nodiscard]] bool IsLoopback() const;

  std::string host;
  int port = 0;
};

// Reads "host:port", and refuses what the network does not allow.
absl::StatusOr<Address> ParseAddress(const std::string& text, const Network& network);

// Where a worker that dialled `learner` finds a shard that the learner announced. With no host
// (":7100"), or with the learner's own loopback, the shard is on the learner's host.
std::string LocateShard(const std::string& announced, const Address& learner);

}  // namespace deguv
