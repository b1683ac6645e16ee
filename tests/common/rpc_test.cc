#include "common/rpc.h"

#include "tests/helpers.h"

namespace deguv {
namespace {

TEST(AddressTest, OnlyLoopbackIsAllowedByDefault) {
  for (const char* address : {"127.0.0.1:1", "127.9.9.9:0", "localhost:65535", "[::1]:7"}) {
    EXPECT_EQ(ParseAddress(address, {}).value().ToString(), address);
  }
  for (const char* address : {"0.0.0.0:1", "[::]:1", "192.0.2.1:1", "127.0.0.1.example:1"}) {
    EXPECT_THAT(ParseAddress(address, {}), FailsSaying("--insecure"));
    EXPECT_TRUE(ParseAddress(address, {.insecure = true}).ok());
  }
  for (const char* address : {"", "localhost", ":1", "localhost:65536", "localhost:x"}) {
    EXPECT_THAT(ParseAddress(address, {.insecure = true}), FailsSaying("not an address"));
  }
}

TEST(AddressTest, AShardWithNoHostOfItsOwnIsOnTheLearners) {
  EXPECT_EQ(LocateShard(":7100", {"far", 7000}), "far:7100");
  EXPECT_EQ(LocateShard("127.0.0.1:7100", {"far", 7000}), "far:7100");
  EXPECT_EQ(LocateShard("127.0.0.2:7100", {"localhost", 7000}), "127.0.0.2:7100");
  EXPECT_EQ(LocateShard("other:7100", {"far", 7000}), "other:7100");
}

// The calls here are fakes, so the channel never connects.
TEST(PeerTest, RetriesWhatMayPassAndNotWhatIsRefused) {
  const Peer peer = Peer::Connect("fake", "127.0.0.1:0", {}).value();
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
  EXPECT_THAT(peer.Call(failing(grpc::UNAVAILABLE, 100), {}, {.patience = absl::Milliseconds(1)}),
              FailsSaying("gave up"));
  ASSERT_OK(peer.Call(failing(grpc::RESOURCE_EXHAUSTED, 2), {}));
  EXPECT_TRUE(absl::IsResourceExhausted(
      peer.Call(failing(grpc::RESOURCE_EXHAUSTED, 2), {}, {.while_busy = false})));
}

}  // namespace
}  // namespace deguv
