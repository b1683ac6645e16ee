#include "common/rpc.h"

#include <arpa/inet.h>

#include "absl/strings/numbers.h"
#include "common/console.h"
#include "common/metrics.h"
#include "common/status.h"
#include "common/stop.h"

namespace deguv {
namespace {

constexpr absl::Duration kCallDeadline = absl::Seconds(30);
constexpr absl::Duration kRetryPause = absl::Milliseconds(250);
constexpr absl::Duration kReminderPeriod = absl::Seconds(30);
constexpr absl::Duration kShutdownGrace = absl::Milliseconds(100);
constexpr int kLongestReconnectMs = 1000;

bool IsLoopback(const std::string& host) {
  in_addr numeric{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &numeric) == 1 &&
          ntohl(numeric.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

bool IsFinal(grpc::StatusCode code) {
  return code == grpc::INVALID_ARGUMENT || code == grpc::FAILED_PRECONDITION ||
         code == grpc::UNIMPLEMENTED;
}

}  // namespace

std::string Address::ToString() const { return absl::StrCat(host, ":", port); }

absl::StatusOr<Address> ParseAddress(const std::string& text, bool insecure) {
  const size_t colon = text.rfind(':');
  Address address{.host = text.substr(0, colon)};
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
      address.port > UINT16_MAX) {
    return Invalid("'", text, "' is not an address such as 127.0.0.1:7000");
  }
  if (!insecure && !IsLoopback(address.host)) {
    return Invalid(text,
                   " is not a loopback address, and traffic is neither encrypted nor "
                   "authenticated; on a network that you trust, pass --insecure");
  }
  return address;
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& address, bool insecure,
                                                      std::shared_ptr<grpc::Service> service) {
  ASSIGN_OR_RETURN(Address parsed, ParseAddress(address, insecure));
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &parsed.port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // Two runs must not share a port.
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.RegisterService(service.get());
  auto server = builder.BuildAndStart();
  if (!server) return Refused("cannot listen on ", address, "; is the port in use?");
  return std::make_unique<Server>(std::move(service), std::move(server), parsed.ToString());
}

Server::~Server() { server_->Shutdown(absl::ToChronoTime(absl::Now() + kShutdownGrace)); }

absl::StatusOr<Peer> Peer::Connect(const std::string& role, const std::string& address,
                                   bool insecure) {
  RETURN_IF_ERROR(ParseAddress(address, insecure).status());
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // A web proxy cannot reach our loopback.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLongestReconnectMs);
  return Peer(
      grpc::CreateCustomChannel("dns:///" + address, grpc::InsecureChannelCredentials(), arguments),
      absl::StrCat(role, " at ", address));
}

absl::Status Peer::Call(absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call,
                        const std::stop_token& stop, absl::Duration patience) const {
  absl::Time give_up;
  Every reminder(kReminderPeriod);
  for (int attempt = 0;; ++attempt) {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + kCallDeadline));
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    const grpc::Status status = call(context);
    if (status.ok()) return absl::OkStatus();
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    Counter("rpc_errors_total", "Failed calls; a rising count means that a role is down",
            {{"peer", name_}})
        .Increment();
    const std::string reason = absl::StrCat("the ", name_, ": ", status.error_message());
    if (IsFinal(status.error_code())) return Refused("refused by ", reason);
    // From the first failure, so that time spent suspended does not count.
    if (attempt == 0) give_up = absl::Now() + patience;
    if (absl::Now() > give_up) return absl::UnavailableError("gave up on " + reason);
    if (attempt == 0 || reminder.Due()) Log("waiting for ", reason);
    Sleep(kRetryPause, stop);
  }
}

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace deguv
