#include "common/rpc.h"

#include "tests/helpers.h"

namespace deguv {
namespace {

TEST(AddressTest, OnlyLoopbackIsAllowedByDefault) {
  for (const char* address : {"127.0.0.1:1", "127.9.9.9:0", "localhost:65535", "[::1]:7"}) {
    EXPECT_EQ(ParseAddress(address, false).value().ToString(), address);
  }
  for (const char* address : {"0.0.0.0:1", "[::]:1", "192.0.2.1:1", "127.0.0.1.example:1"}) {
    EXPECT_THAT(ParseAddress(address, false), FailsSaying("--insecure"));
    EXPECT_TRUE(ParseAddress(address, true).ok());
  }
  for (const char* address : {"", "localhost", ":1", "localhost:65536", "localhost:x"}) {
    EXPECT_THAT(ParseAddress(address, true), FailsSaying("not an address"));
  }
}

// The calls here are fakes, so the channel never connects.
TEST(PeerTest, RetriesWhatMayPassAndNotWhatIsRefused) {
  const Peer peer = Peer::Connect("fake", "127.0.0.1:0", false).value();
  int calls = 0;
  const auto failing = [&](grpc::StatusCode code, int times) {
    calls = 0;
    return [&, code, times](grpc::ClientContext&) {
      return ++calls > times ? grpc::Status::OK : grpc::Status(code, "why");
    };
  };
  ASSERT_OK(peer.Call(failing(grpc::UNAVAILABLE, 2), {}));
  EXPECT_EQ(calls, 3);
  EXPECT_THAT(peer.Call(failing(grpc::FAILED_PRECONDITION, 2), {}),
              FailsSaying("refused by the fake at 127.0.0.1:0: why"));
  EXPECT_EQ(calls, 1);
  EXPECT_THAT(peer.Call(failing(grpc::UNAVAILABLE, 100), {}, absl::Milliseconds(1)),
              FailsSaying("gave up"));
}

}  // namespace
}  // namespace deguv
