#include "replay/shard.h"

#include "proto/protocol.pb.h"
#include "tests/replay/chunks.h"

namespace deguv {
namespace {

using testing::ElementsAre;

class ShardTest : public testing::Test {
 protected:
  void Reopen() {
    shard.reset();
    shard = Shard::Open(folder.path()).value();
    EXPECT_FALSE(shard->Append(TestChunk(1)).ok());  // Until the learner has seen what is left.
    ASSERT_OK(Bind(bound_capacity));
  }
  absl::Status Bind(uint64_t capacity, uint64_t run = kRun) {
    proto::Binding binding;
    bound_capacity = capacity;
    binding.set_protocol_version(proto::PROTOCOL_VERSION);
    binding.set_horizon(100);
    binding.set_run(run);
    *binding.mutable_layout() = ToProto(kLayout);
    binding.set_capacity(capacity);
    return shard->Bind(binding).status();
  }
  void Insert(uint64_t first, uint64_t last) {
    for (uint64_t sequence = first; sequence <= last; ++sequence) {
      ASSERT_OK(shard->Append(TestChunk(sequence)));
      ASSERT_OK(shard->Commit());
    }
  }
  std::vector<uint64_t> Held(uint64_t first = 0) {
    proto::ReadRequest request;
    request.set_run(kRun);
    request.set_first(first);
    std::vector<uint64_t> sequences;
    const auto replies = shard->Read(request, {}).value();
    for (const proto::ReadReply& reply : replies) {
      if (reply.has_status()) continue;
      proto::Chunk chunk;
      EXPECT_TRUE(chunk.ParseFromString(reply.chunk()));
      sequences.push_back(chunk.sequence());
    }
    return sequences;
  }
  [[nodiscard]] Path FirstSegment() const { return folder / "000000000000.segment"; }

  uint64_t bound_capacity = 0;
  ScratchFolder folder;
  std::unique_ptr<Shard> shard = Shard::Open(folder.path()).value();
};

TEST_F(ShardTest, ChunksAreReadableOnlyOnceCommittedAndSurviveARestart) {
  EXPECT_TRUE(absl::IsUnavailable(shard->Append(TestChunk(1))));
  ASSERT_OK(Bind(1000));
  Insert(1, 2);
  ASSERT_OK(shard->Append(TestChunk(3)));
  EXPECT_THAT(Held(), ElementsAre(1, 2));
  ASSERT_OK(shard->Commit());
  Reopen();
  EXPECT_THAT(Held(1), ElementsAre(2, 3));
  EXPECT_EQ(shard->Status().lifetime().frames(), 60);
}

TEST_F(ShardTest, EvictsTheOldestButKeepsCountsAndRefusesRepeats) {
  ASSERT_OK(Bind(35));
  Insert(1, 50);
  for (int restart = 0; restart < 2; ++restart) {
    Insert(1, 50);
    EXPECT_THAT(Held(), ElementsAre(48, 49, 50));
    EXPECT_EQ(shard->Status().lifetime().transitions(), 500);
    EXPECT_EQ(shard->Status().held().transitions(), 30);
    EXPECT_LE(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 5);
    Reopen();
  }
}

TEST_F(ShardTest, RefusesAnotherRunAndASecondOwner) {
  ASSERT_OK(Bind(1000));
  Reopen();
  EXPECT_THAT(Bind(1000, kRun + 1), FailsSaying("another run"));
  proto::Chunk foreign = TestChunk(1);
  foreign.set_run(kRun + 1);
  EXPECT_THAT(shard->Append(foreign), FailsSaying("another run"));
  EXPECT_THAT(shard->Append(TestChunk(1, 51)), FailsSaying("the limit is 100"));
  EXPECT_THAT(Shard::Open(folder.path()), FailsSaying("in use"));
}

TEST_F(ShardTest, OneThatAwaitsANamedRunIsNotTakenByAnother) {
  shard.reset();
  shard = Shard::Open(folder.path(), "second").value();
  EXPECT_TRUE(absl::IsUnavailable(Bind(1000)));
  EXPECT_FALSE(exists(FirstSegment()));
}

TEST_F(ShardTest, AWriteTornAnywhereLosesOnlyItsOwnChunk) {
  ASSERT_OK(Bind(1000));
  Insert(1, 1);
  const auto intact = static_cast<int>(std::filesystem::file_size(FirstSegment()));
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    Insert(2, 2);
    EXPECT_THAT(Held(), ElementsAre(1, 2));
    const auto whole = static_cast<int>(std::filesystem::file_size(FirstSegment()));
    std::filesystem::resize_file(FirstSegment(),
                                 intact + random.Below(trial < 10 ? 16 : whole - intact));
    Reopen();
    EXPECT_THAT(Held(), ElementsAre(1));
  }
}

TEST_F(ShardTest, DamageInTheMiddleSparesTheChunksAfterIt) {
  ASSERT_OK(Bind(1000));
  Insert(1, 1);
  const size_t second = std::filesystem::file_size(FirstSegment());
  Insert(2, 3);
  const std::string intact = ReadFile(FirstSegment(), 1 << 20).value();
  for (const size_t offset : {0, 5, 9, 300}) {
    std::string damaged = intact;
    damaged[second + offset] ^= 0x40;
    ASSERT_OK(WriteFileAtomically(FirstSegment(), damaged));
    Reopen();
    EXPECT_THAT(Held(), ElementsAre(1, 3)) << offset;
  }
}

TEST_F(ShardTest, ADamagedHeaderCostsNoChunk) {
  ASSERT_OK(Bind(1000));
  for (const uint64_t held : {0, 3}) {
    Insert(1, held);
    std::string bytes = ReadFile(FirstSegment(), 1 << 20).value();
    bytes[14] ^= 1;
    ASSERT_OK(WriteFileAtomically(FirstSegment(), bytes));
    Reopen();
    EXPECT_EQ(Held().size(), held);
  }
  Insert(1, 4);
  Reopen();
  EXPECT_THAT(Held(), ElementsAre(1, 2, 3, 4));
}

}  // namespace
}  // namespace deguv
