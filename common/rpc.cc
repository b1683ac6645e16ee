#include "common/rpc.h"

#include <mutex>
#include <set>

#include "absl/strings/match.h"
#include "common/console.h"
#include "common/metrics.h"
#include "common/random.h"
#include "common/status.h"
#include "common/stop.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"

namespace deguv {
namespace {

constexpr absl::Duration kCallDeadline = absl::Seconds(60);
constexpr absl::Duration kFirstPause = absl::Milliseconds(50);
constexpr absl::Duration kLongestPause = absl::Seconds(1);
constexpr absl::Duration kBusyWorthMentioning = absl::Seconds(5);
constexpr absl::Duration kReminderPeriod = absl::Seconds(30);
constexpr absl::Duration kShutdownGrace = absl::Milliseconds(100);
constexpr int kMostThreads = 64;
constexpr int kMostConnections = 30'000;
constexpr size_t kMostBufferBytes = size_t{1} << 30;

// During a call, either end pings a peer that has gone quiet, and drops one that stays so.
constexpr std::array kLiveness = {
    std::pair(GRPC_ARG_KEEPALIVE_TIME_MS, 3000), std::pair(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 6000),
    std::pair("grpc.http2.ping_timeout_ms", 6000),  // Or it takes a minute.
    std::pair(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0),
    std::pair(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0)};

std::shared_ptr<grpc::ServerCredentials> ServerSide(const Network& network) {
  if (!network.credentials) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = network.credentials->authority;
  options.pem_key_cert_pairs = {{network.credentials->key, network.credentials->certificate}};
  return grpc::SslServerCredentials(options);
}

std::shared_ptr<grpc::ChannelCredentials> ClientSide(const Network& network) {
  if (!network.credentials) return grpc::InsecureChannelCredentials();
  const auto& [authority, certificate, key] = *network.credentials;
  return grpc::SslCredentials({authority, key, certificate});
}

prometheus::Counter& Errors(const std::string& peer) {
  return Counter("rpc_errors_total", "Failed calls; a rising count means that a role is down",
                 {{"peer", peer}});
}

// Why no further attempt can succeed, if that is so.
std::optional<std::string> Refusal(const grpc::Status& status) {
  const grpc::StatusCode code = status.error_code();
  if (code == grpc::INVALID_ARGUMENT || code == grpc::FAILED_PRECONDITION ||
      code == grpc::UNIMPLEMENTED)
    return status.error_message();
  // gRPC gives a failed handshake the code of a host that is down, so only its text can tell.
  if (absl::StrContainsIgnoreCase(status.error_message(), "certificate verify failed"))
    return "it has another cluster's credentials";
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& address,
                                                      const Network& network,
                                                      std::shared_ptr<grpc::Service> service,
                                                      int largest_request_bytes) {
  ASSIGN_OR_RETURN(Address parsed, ParseAddress(address, network));
  static std::once_flag once;
  std::call_once(once, [] {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, ServerSide(network), &parsed.port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // Two runs must not share a port.
  builder.AddChannelArgument(GRPC_ARG_MAX_ALLOWED_INCOMING_CONNECTIONS, kMostConnections);
  for (const auto& [key, value] : kLiveness) builder.AddChannelArgument(key, value);
  builder.SetResourceQuota(
      grpc::ResourceQuota().SetMaxThreads(kMostThreads).Resize(kMostBufferBytes));
  builder.SetMaxReceiveMessageSize(largest_request_bytes);
  builder.RegisterService(service.get());
  auto server = builder.BuildAndStart();
  if (!server) return Refused("cannot listen on ", address, "; is the port in use?");
  return std::make_unique<Server>(std::move(service), std::move(server), parsed.ToString());
}

Server::~Server() { server_->Shutdown(absl::ToChronoTime(absl::Now() + kShutdownGrace)); }

absl::StatusOr<Peer> Peer::Connect(const std::string& role, const std::string& address,
                                   const Network& network) {
  RETURN_IF_ERROR(ParseAddress(address, network).status());
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes + (1 << 10));  // A chunk, in its envelope.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // A web proxy cannot reach our loopback.
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 8000);  // The time allowed for connecting.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A container that restarts may come back under another address.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  for (const auto& [key, value] : kLiveness) arguments.SetInt(key, value);
  if (network.credentials) arguments.SetSslTargetNameOverride(kCertifiedName);
  Peer peer;
  peer.channel_ = grpc::CreateCustomChannel("dns:///" + address, ClientSide(network), arguments);
  peer.address_ = address;
  peer.name_ = absl::StrCat(role, " at ", address);
  peer.patience_ = network.patience;
  Errors(peer.name_);  // So that it shows as zero.
  return peer;
}

absl::Status Peer::Call(absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call,
                        const std::stop_token& stop, const Retry& retry) const {
  std::optional<absl::Time> first_failure;  // Patience starts here: time suspended does not count.
  std::optional<absl::Time> mentioned;
  for (absl::Duration pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + kCallDeadline));
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    const grpc::Status status = call(context);
    if (status.ok()) {
      if (mentioned) Log("reached the ", name_);
      return absl::OkStatus();
    }
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    const bool busy = status.error_code() == grpc::RESOURCE_EXHAUSTED;
    if (busy && !retry.while_busy) return absl::ResourceExhaustedError(status.error_message());
    if (!busy) {
      Errors(name_).Increment();
      if (retry.on_failure) retry.on_failure(status.error_message());
      // Or a name that did not resolve would be left alone for minutes.
      grpc::experimental::ChannelResetConnectionBackoff(channel_.get());
    }
    if (const auto why = Refusal(status)) return Refused("refused by the ", name_, ": ", *why);

    const absl::Time now = absl::Now();
    first_failure = first_failure.value_or(now);
    const std::string reason = absl::StrCat("the ", name_, ": ", status.error_message());
    if (now - *first_failure >= retry.patience.value_or(patience_))
      return absl::UnavailableError("gave up on " + reason);
    if (mentioned ? now - *mentioned > kReminderPeriod
                  : !busy || now - *first_failure > kBusyWorthMentioning) {
      Log("waiting for ", reason);
      mentioned = now;
    }
    Sleep(pause * Random(UniqueId()).Uniform(0.5, 1), stop);  // So that a crowd spreads out.
  }
}

absl::StatusOr<std::vector<Peer>> ConnectShards(const std::vector<std::string>& addresses,
                                                const Network& network) {
  if (std::set(addresses.begin(), addresses.end()).size() < addresses.size())
    return Invalid("a replay shard is named twice");
  std::vector<Peer> shards;
  for (const std::string& address : addresses) {
    ASSIGN_OR_RETURN(Peer shard, Peer::Connect("replay shard", address, network));
    shards.push_back(std::move(shard));
  }
  return shards;
}

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace deguv
