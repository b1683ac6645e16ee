// The rotating sample, from real shards through to the learner's batches.

#include "learner/device_replay.h"
#include "ops/device.h"
#include "tests/replay/served_shards.h"

namespace deguv {
namespace {

constexpr std::array kChunksByShard = {20, 80, 300};
constexpr int kChunks = 400;
constexpr int kTransitions = 20 * 12 + 80 * 2 + 150 * 2 + 150 * 12;
constexpr int kResident = kTransitions / 5;

// The shards differ in size, and in the lengths of their episodes.
int LengthOf(int chunk) { return chunk < 20 || chunk >= 250 ? 12 : 2; }

class RotationTest : public ServedShardsTest {
 protected:
  // Each transition's state is its chunk's number.
  void Fill(int first) const {
    int chunk = 0;
    for (size_t shard = 0; shard < peers.size(); ++shard) {
      ReplayWriter writer(kRun, UniqueId(), {peers[shard]});
      for (int i = 0; i < kChunksByShard[shard]; ++i, ++chunk) {
        proto::Chunk sent = TestChunk(first + chunk, LengthOf(chunk));
        std::ranges::fill(*sent.mutable_states(), first + chunk);
        writer.Write(std::move(sent));
      }
      ASSERT_OK(writer.Flush(absl::Seconds(30)));
    }
  }

  // Returns a reader that has read past the first filling.
  [[nodiscard]] std::unique_ptr<ReplayReader> FillAndFollow() const {
    auto reader = Follow();  // It binds the shards.
    Fill(0);
    reader = Follow(kResident);
    Drain(*reader, [](const Arrival&) {}, [](const Delivery& taken) { return taken.caught_up; });
    return reader;
  }
};

TEST_F(RotationTest, EveryTransitionIsSampledEquallyOften) {
  constexpr int kVisits = 100;  // Of each chunk to the learner, on average.
  UseThreads(1);
  const auto reader = FillAndFollow();
  DeviceReplay replay(TestConfig("{batch_size: 64, shift: 0}"), kLayout,
                      {kResident, int64_t{2} * kResident}, at::kCPU);
  Tensor samples = at::zeros({kChunks}, at::kLong);
  int drawn = 0;
  int64_t loaded = 0;
  int64_t updates = 0;
  const auto take = [&](const Arrival& arrival) {
    ++drawn;
    replay.Add(*arrival.episode);
    // One update for every 16 transitions, as the key `rotation` has it.
    for (loaded += arrival.episode->transitions(); 16 * updates < loaded; ++updates) {
      const Batch batch = replay.Sample({1, at::scalar_tensor(updates, at::kLong)});
      samples += at::bincount(batch.now.state.flatten().to(at::kLong), {}, kChunks);
    }
  };
  reader->Rotate(kVisits * kTransitions + 1);
  Drain(*reader, take, [&](const Delivery&) { return drawn == kVisits * kChunks; });

  // A chunk's visits are Poisson, and each brings about four samples of every transition.
  double chi_square = 0;
  std::array<double, 4> shares{};  // Of the first, second and third shards, this by length.
  const auto all = samples.sum().item<double>();
  for (int chunk = 0; chunk < kChunks; ++chunk) {
    const auto seen = samples[chunk].item<double>();
    const double relative = seen / (all * LengthOf(chunk) / kTransitions);
    chi_square += kVisits * std::pow(relative - 1, 2) / (1 + 1.0 / (4 * LengthOf(chunk)));
    shares[(chunk >= 20) + (chunk >= 100) + (chunk >= 250)] += relative;
  }
  EXPECT_LT(chi_square, kChunks + 5 * std::sqrt(2 * kChunks));
  for (const auto [group, size] : {std::pair(0, 20), {1, 80}, {2, 150}, {3, 150}})
    EXPECT_NEAR(shares[group] / size, 1, 5 / std::sqrt(kVisits * size) + 0.01) << group;
}

TEST_F(RotationTest, NewAndOldChunksEnterWithTheChanceResidentOverHeld) {
  const auto reader = FillAndFollow();
  Fill(kChunks);
  int news = 0;
  int admitted = 0;
  const auto count = [&](const Arrival& arrival) {
    news += arrival.news ? 1 : 0;
    admitted += arrival.episode ? 1 : 0;
  };
  Drain(*reader, count, [&](const Delivery&) { return news == kChunks; });
  // The chance falls from 1/5 to 1/10 as they come.
  EXPECT_THAT(admitted, testing::AllOf(testing::Gt(15), testing::Lt(120)));

  admitted = 0;  // A learner that resumes gets its sample at once.
  Drain(*Follow(kTransitions), count, [](const Delivery& delivery) { return delivery.caught_up; });
  EXPECT_NEAR(admitted, kChunks, 5 * std::sqrt(kChunks / 2));
}

}  // namespace
}  // namespace deguv
