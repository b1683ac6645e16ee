#include "tests/replay/chunks.h"

namespace deguv {
namespace {

TEST(ChunkTest, AnyEpisodeRoundTripsWithoutLoss) {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const Layout layout{1 + random.Below(20), 1 + random.Below(7), random.Below(3)};
    Episode episode = NoiseEpisode(layout, 1 + random.Below(12), trial);
    // Leaves stretches unchanged from one picture to the next.
    for (size_t i = 3 * layout.pixels(); i < episode.colour.size(); ++i) {
      if (i / (1 + 5 * trial) % 3 != 0) episode.colour[i] = episode.colour[i - 3 * layout.pixels()];
    }
    episode.terminal = trial % 2 == 0;
    if (trial % 3 > 0) episode.success = trial % 3 == 1;
    const Episode read = DecodeChunk(EncodeChunk(episode, layout), layout).value();
    const auto fields = [](const Episode& e) {
      return std::tie(e.colour, e.depth, e.states, e.actions, e.rewards, e.frames, e.terminal,
                      e.success);
    };
    EXPECT_EQ(fields(read), fields(episode));
    ASSERT_OK(CheckChunk(EncodeChunk(episode, layout), layout));
  }
}

TEST(ChunkTest, APictureThatRepeatsCostsAlmostNothing) {
  const Layout layout{.image_size = 32, .action_size = 1};
  Episode episode = NoiseEpisode(layout, 50, 1);
  for (size_t i = 0; i < episode.colour.size(); ++i)
    episode.colour[i] = episode.colour[i % (3 * layout.pixels())];
  for (size_t i = 0; i < episode.depth.size(); ++i)
    episode.depth[i] = episode.depth[i % layout.pixels()];
  EXPECT_LT(EncodeChunk(episode, layout).pictures().size(), 1.5 * 5 * layout.pixels());
}

TEST(ChunkTest, MalformedChunksAreRefused) {
  const auto decode_after = [](const auto& change) {
    proto::Chunk chunk = TestChunk(1);
    change(chunk);
    EXPECT_EQ(CheckChunk(chunk, kLayout), DecodeChunk(chunk, kLayout).status());
    return DecodeChunk(chunk, kLayout);
  };
  EXPECT_THAT(decode_after([](auto& c) { c.add_actions(0); }), FailsSaying("do not fit"));
  EXPECT_THAT(decode_after([](auto& c) { c.set_rewards(3, NAN); }), FailsSaying("not finite"));
  EXPECT_THAT(decode_after([](auto& c) { c.set_actions(0, -1.5); }), FailsSaying("beyond 1"));
  EXPECT_THAT(decode_after([](auto& c) { c.set_states(0, 1e30); }), FailsSaying("beyond 1e6"));
  EXPECT_THAT(decode_after([](auto& c) { c.set_pictures(TestChunk(1, 11).pictures()); }),
              FailsSaying("at most"));
  EXPECT_THAT(decode_after([](auto& c) { c.set_pictures(TestChunk(1, 9).pictures()); }),
              FailsSaying("do not decompress"));
  EXPECT_THAT(decode_after([](auto& c) { (*c.mutable_pictures())[100] ^= 1; }),
              FailsSaying("do not decompress"));
}

}  // namespace
}  // namespace deguv
