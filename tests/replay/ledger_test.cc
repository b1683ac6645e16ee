#include "replay/ledger.h"

#include "tests/helpers.h"

namespace deguv {
namespace {

Totals Chunks(int64_t count) { return {.chunks = count, .transitions = 10 * count}; }

TEST(LedgerTest, AShardThatIsOnlyLateLosesNothing) {
  Ledger ledger(2, {.transitions = 100}, {});
  EXPECT_EQ(ledger.Meet(0, Chunks(6)).transitions, 0);
  EXPECT_TRUE(ledger.Count(0, Chunks(7)));
  EXPECT_FALSE(ledger.Count(0, Chunks(7)));
  EXPECT_EQ(ledger.total().transitions, 110);
  EXPECT_EQ(ledger.Meet(1, Chunks(5)).transitions, 0);  // With a chunk from after the checkpoint.
  EXPECT_EQ(ledger.total().transitions, 120);
}

TEST(LedgerTest, ALossIsReportedOnceAndStillCounts) {
  Ledger ledger(1, {.transitions = 100}, {.transitions = 20});
  EXPECT_EQ(ledger.Meet(0, Chunks(5)).transitions, 30);
  EXPECT_EQ(ledger.Meet(0, Chunks(5)).transitions, 0);
  EXPECT_EQ(ledger.Meet(0, Chunks(0)).transitions, 50);  // A new disk.
  EXPECT_TRUE(ledger.Count(0, Chunks(1)));
  EXPECT_EQ(ledger.total().transitions, 110);
  EXPECT_EQ(ledger.lost().transitions, 100);
}

TEST(LedgerTest, TheTotalIsAllThatWasEverStoredThroughAnyRestartsAndLosses) {
  Random random(1);
  std::vector<int64_t> stored(3);
  int64_t ever = 0;
  Ledger ledger(stored.size(), {}, {});
  for (int step = 0; step < 2000; ++step) {
    const int shard = random.Below(3);
    if (random.Below(20) == 0) stored[shard] = random.Below(static_cast<int>(stored[shard]) + 1);
    if (random.Below(20) == 0) ledger = Ledger(stored.size(), ledger.total(), ledger.lost());
    for (size_t i = 0; i < stored.size(); ++i) ledger.Meet(i, Chunks(stored[i]));
    ASSERT_TRUE(ledger.Count(shard, Chunks(++stored[shard])));
    ASSERT_EQ(ledger.total().transitions, 10 * ++ever);
  }
}

}  // namespace
}  // namespace deguv
