#include "common/metrics_server.h"

#include <httplib.h>

#include <thread>

#include "absl/strings/str_replace.h"
#include "common/console.h"
#include "common/metrics.h"
#include "common/status.h"

namespace deguv {
namespace {

constexpr int kThreads = 2;
constexpr int kLongestQueue = 32;

class Serving final : public MetricsServer {
 public:
  explicit Serving(std::unique_ptr<httplib::Server> server)
      : server_(std::move(server)), thread_([this] { server_->listen_after_bind(); }) {
    server_->wait_until_ready();
  }
  ~Serving() override { server_->stop(); }

 private:
  std::unique_ptr<httplib::Server> server_;
  std::jthread thread_;
};

std::unique_ptr<httplib::Server> WithMutualTls(const Credentials& credentials) {
  const auto& [authority, certificate, key] = credentials;
  return std::make_unique<httplib::SSLServer>(
      httplib::SSLServer::PemMemory{certificate.data(), certificate.size(), key.data(), key.size(),
                                    authority.data(), authority.size(), nullptr});
}

}  // namespace

absl::StatusOr<std::unique_ptr<MetricsServer>> MetricsServer::Start(const std::string& address,
                                                                    const Network& network) {
  ASSIGN_OR_RETURN(Address parsed, ParseAddress(address, network));
  const bool secure = network.credentials && !parsed.IsLoopback();
  auto server = secure ? WithMutualTls(*network.credentials) : std::make_unique<httplib::Server>();
  server->new_task_queue = [] {
    return new httplib::ThreadPool(kThreads, kThreads, kLongestQueue);
  };
  server->set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_payload_max_length(1);
  // The library's own choice, SO_REUSEPORT, would let two roles share a port.
  server->set_socket_options(
      [](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  server->Get("/metrics", [](const httplib::Request&, httplib::Response& response) {
    response.set_content(MetricsPage(), "text/plain; version=0.0.4; charset=utf-8");
  });

  if (parsed.host == "localhost") parsed.host = "127.0.0.1";
  const std::string host = absl::StrReplaceAll(parsed.host, {{"[", ""}, {"]", ""}});
  const bool bound = parsed.port == 0 ? (parsed.port = server->bind_to_any_port(host)) > 0
                                      : server->bind_to_port(host, parsed.port);
  if (!bound) return Refused("cannot serve metrics on ", address, "; is the port in use?");
  Log("metrics: ", secure ? "https://" : "http://", parsed.ToString(), "/metrics");
  return std::make_unique<Serving>(std::move(server));
}

}  // namespace deguv
