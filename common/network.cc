#include "common/network.h"

#include <arpa/inet.h>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/status.h"

namespace deguv {

std::string Address::ToString() const { return absl::StrCat(host, ":", port); }

bool Address::IsLoopback() const {
  in_addr numeric{};
  return absl::EqualsIgnoreCase(host, "localhost") || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &numeric) == 1 &&
          ntohl(numeric.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

absl::StatusOr<Address> ParseAddress(const std::string& text, const Network& network) {
  const size_t colon = text.rfind(':');
  Address address{.host = text.substr(0, colon)};
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
      address.port > UINT16_MAX) {
    return Invalid("'", text, "' is not an address such as 127.0.0.1:7000");
  }
  if (!network.credentials && !network.insecure && !address.IsLoopback()) {
    return Invalid(text,
                   " is not a loopback address, so it needs --credentials (`deguv certs` makes "
                   "them) or, on a network that you trust, --insecure");
  }
  return address;
}

std::string LocateShard(const std::string& announced, const Address& learner) {
  if (announced.starts_with(':')) return learner.host + announced;
  const auto shard = ParseAddress(announced, {.insecure = true});
  const bool beside_learner = shard.ok() && shard->IsLoopback() && !learner.IsLoopback();
  return beside_learner ? Address{learner.host, shard->port}.ToString() : announced;
}

}  // namespace deguv
