#include "replay/chunk.h"

#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "absl/log/check.h"
#include "common/status.h"

namespace deguv {
namespace {

constexpr int kPlanes = 5;
constexpr int kLevel = 1;
constexpr int64_t kMostPictureBytes = int64_t{1} << 30;

using Bytes = std::vector<uint8_t>;

bool AllFinite(const auto& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

int64_t PictureBytes(int64_t transitions, const Layout& layout) {
  return (transitions + 1) * kPlanes * layout.pixels();
}

std::string Compress(const Bytes& bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> kContext(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(kContext.get(), ZSTD_c_compressionLevel, kLevel);
  ZSTD_CCtx_setParameter(kContext.get(), ZSTD_c_checksumFlag, 1);
  const size_t bound = ZSTD_compressBound(bytes.size());
  const auto packed = std::make_unique_for_overwrite<char[]>(bound);  // NOLINT(*-c-arrays)
  const size_t size =
      ZSTD_compress2(kContext.get(), packed.get(), bound, bytes.data(), bytes.size());
  CHECK(ZSTD_isError(size) == 0) << ZSTD_getErrorName(size);
  return {packed.get(), size};
}

}  // namespace

proto::Chunk EncodeChunk(const Episode& episode, const Layout& layout) {
  const int64_t pixels = layout.pixels();
  const int64_t stride = kPlanes * pixels;
  Bytes bytes(PictureBytes(episode.transitions(), layout));
  for (int64_t t = episode.transitions(); t >= 0; --t) {
    uint8_t* planes = &bytes[t * stride];
    std::copy_n(&episode.colour[3 * t * pixels], 3 * pixels, planes);
    const uint16_t* depth = &episode.depth[t * pixels];
    for (int64_t i = 0; i < pixels; ++i) {
      planes[3 * pixels + i] = depth[i] & 0xff;
      planes[4 * pixels + i] = depth[i] >> 8;
    }
    if (t == episode.transitions()) continue;
    for (int64_t i = 0; i < stride; ++i) planes[stride + i] -= planes[i];
  }

  proto::Chunk chunk;
  chunk.set_pictures(Compress(bytes));
  chunk.mutable_rewards()->Assign(episode.rewards.begin(), episode.rewards.end());
  chunk.mutable_actions()->Assign(episode.actions.begin(), episode.actions.end());
  chunk.mutable_states()->Assign(episode.states.begin(), episode.states.end());
  chunk.set_frames(episode.frames);
  chunk.set_terminal(episode.terminal);
  if (episode.success) chunk.set_success(*episode.success);
  return chunk;
}

absl::Status CheckChunk(const proto::Chunk& chunk, const Layout& layout) {
  const int64_t transitions = chunk.rewards_size();
  if (transitions == 0 || std::cmp_less(chunk.frames(), transitions) ||
      chunk.actions_size() != transitions * layout.action_size ||
      chunk.states_size() != (transitions + 1) * layout.state_size) {
    return Invalid("a chunk's ", transitions, " rewards do not fit its ", chunk.frames(),
                   " frames, ", chunk.actions_size(), " action numbers and ", chunk.states_size(),
                   " state numbers");
  }
  if (!AllFinite(chunk.rewards()) || !AllFinite(chunk.actions()) || !AllFinite(chunk.states())) {
    return Invalid("a chunk holds a number that is not finite");
  }
  const int64_t expected = PictureBytes(transitions, layout);
  if (expected > kMostPictureBytes) return Invalid("a chunk's pictures take more than 1 GiB");
  const std::string& pictures = chunk.pictures();
  if (std::cmp_not_equal(ZSTD_getFrameContentSize(pictures.data(), pictures.size()), expected)) {
    return Invalid("a chunk's pictures are not the expected ", expected, " bytes");
  }
  return absl::OkStatus();
}

absl::StatusOr<Episode> DecodeChunk(const proto::Chunk& chunk, const Layout& layout) {
  RETURN_IF_ERROR(CheckChunk(chunk, layout));
  const int64_t pictures = chunk.rewards_size() + 1;
  const int64_t pixels = layout.pixels();
  const int64_t stride = kPlanes * pixels;
  Bytes bytes(pictures * stride);
  if (ZSTD_decompress(bytes.data(), bytes.size(), chunk.pictures().data(),
                      chunk.pictures().size()) != bytes.size()) {
    return Damaged("a chunk's pictures do not decompress");
  }
  Episode episode{.colour = Bytes(3 * pictures * pixels),
                  .depth = std::vector<uint16_t>(pictures * pixels),
                  .states = {chunk.states().begin(), chunk.states().end()},
                  .actions = {chunk.actions().begin(), chunk.actions().end()},
                  .rewards = {chunk.rewards().begin(), chunk.rewards().end()},
                  .frames = static_cast<int>(chunk.frames()),
                  .terminal = chunk.terminal()};
  if (chunk.has_success()) episode.success = chunk.success();
  for (int64_t t = 0; t < pictures; ++t) {
    uint8_t* planes = &bytes[t * stride];
    for (int64_t i = 0; t > 0 && i < stride; ++i) planes[i] += planes[i - stride];
    std::copy_n(planes, 3 * pixels, &episode.colour[3 * t * pixels]);
    uint16_t* depth = &episode.depth[t * pixels];
    for (int64_t i = 0; i < pixels; ++i)
      depth[i] = planes[3 * pixels + i] | planes[4 * pixels + i] << 8;
  }
  return episode;
}

proto::Layout ToProto(const Layout& layout) {
  proto::Layout message;
  message.set_image_size(layout.image_size);
  message.set_action_size(layout.action_size);
  message.set_state_size(layout.state_size);
  return message;
}

Layout FromProto(const proto::Layout& layout) {
  return {.image_size = static_cast<int>(layout.image_size()),
          .action_size = static_cast<int>(layout.action_size()),
          .state_size = static_cast<int>(layout.state_size())};
}

}  // namespace deguv
