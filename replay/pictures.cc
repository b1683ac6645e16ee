#include "replay/pictures.h"

#define ZSTD_STATIC_LINKING_ONLY  // For ZSTD_c_literalCompressionMode.
#include <zstd.h>

#include <bit>
#include <cstring>
#include <memory>

#include "absl/log/check.h"
#include "common/status.h"

namespace deguv {
namespace {

// Differences hold few repeats, so Zstandard barely looks for them and relies on Huffman coding.
constexpr int kLevel = -10;
constexpr int64_t kMostBytes = int64_t{1} << 30;

using Block = uint8_t __attribute__((vector_size(8)));
constexpr int64_t kBlock = sizeof(Block);

int64_t BlocksIn(int64_t bytes) { return (bytes + kBlock - 1) / kBlock; }
int64_t MapBytes(int64_t bytes) { return (BlocksIn(bytes) + 7) / 8; }

int64_t PackedBound(int64_t count, const Layout& layout) {
  const auto bound = [](int64_t bytes) { return MapBytes(bytes) + kBlock * BlocksIn(bytes); };
  return count * (bound(3 * layout.pixels()) + bound(2 * layout.pixels()));
}

// One picture's colour or depth, as blocks. The last may be short.
template <typename Byte>
struct Blocks {
  [[nodiscard]] Block Load(int64_t index) const {
    Block block{};
    if (index < size / kBlock) [[likely]] {
      std::memcpy(&block, bytes + index * kBlock, kBlock);
    } else if (index == size / kBlock) {
      std::memcpy(&block, bytes + index * kBlock, size % kBlock);
    }
    return block;
  }
  void Store(int64_t index, Block block) const {
    if (index < size / kBlock) [[likely]] {
      std::memcpy(bytes + index * kBlock, &block, kBlock);
    } else if (index == size / kBlock) {
      std::memcpy(bytes + index * kBlock, &block, size % kBlock);
    }
  }

  Byte* bytes;
  int64_t size;
};

// Packs `count` pictures to `out`, and returns where they end.
template <typename T>
uint8_t* Pack(const std::vector<T>& pictures, int64_t count, uint8_t* out) {
  const int64_t size = std::ssize(pictures) * sizeof(T) / count;
  const std::vector<uint8_t> blank(size);
  Blocks<const uint8_t> before{blank.data(), size};
  for (int64_t t = 0; t < count; ++t) {
    const Blocks<const uint8_t> now{reinterpret_cast<const uint8_t*>(pictures.data()) + t * size,
                                    size};
    uint8_t* map = std::exchange(out, out + MapBytes(size));
    for (int64_t group = 0; group < MapBytes(size); ++group) {
      const int64_t start = 8 * kBlock * group;
      map[group] = 0;
      if (start + 8 * kBlock <= size &&
          std::memcmp(now.bytes + start, before.bytes + start, 8 * kBlock) == 0)
        continue;
      unsigned changed = 0;
      for (int bit = 0; bit < 8; ++bit) {
        // Written regardless, and kept by moving on: no branch to mispredict.
        const Block difference = now.Load(8 * group + bit) - before.Load(8 * group + bit);
        const unsigned keep = std::bit_cast<uint64_t>(difference) != 0 ? 1 : 0;
        std::memcpy(out, &difference, kBlock);
        out += keep * kBlock;
        changed |= keep << bit;
      }
      map[group] = changed;
    }
    before = now;
  }
  return out;
}

// Consumes `count` pictures of `length` values from `packed`. False if it runs out.
template <typename T>
bool Unpack(std::string_view& packed, int64_t count, int64_t length, std::vector<T>& pictures) {
  std::vector<T> picture(length);
  const Blocks<uint8_t> blocks{reinterpret_cast<uint8_t*>(picture.data()),
                               length * int64_t{sizeof(T)}};
  pictures.reserve(count * length);
  std::string_view rest = packed;
  for (int64_t t = 0; t < count; ++t) {
    const std::string_view map = rest.substr(0, MapBytes(blocks.size));
    if (std::ssize(map) < MapBytes(blocks.size)) return false;
    rest.remove_prefix(map.size());
    for (int64_t group = 0; group < std::ssize(map); ++group) {
      for (unsigned changed = static_cast<uint8_t>(map[group]); changed != 0;
           changed &= changed - 1) {
        if (std::ssize(rest) < kBlock) return false;
        Block difference;
        std::memcpy(&difference, rest.data(), kBlock);
        rest.remove_prefix(kBlock);
        const int64_t index = 8 * group + std::countr_zero(changed);
        blocks.Store(index, blocks.Load(index) + difference);
      }
    }
    pictures.insert(pictures.end(), picture.begin(), picture.end());
  }
  packed = rest;
  return true;
}

// Likewise, for pictures of `size` bytes that nobody wants.
bool Skip(std::string_view& packed, int64_t count, int64_t size) {
  for (int64_t t = 0; t < count; ++t) {
    const std::string_view map = packed.substr(0, MapBytes(size));
    int64_t bytes = MapBytes(size);
    for (size_t at = 0; at < map.size(); at += sizeof(uint64_t)) {
      uint64_t bits = 0;
      map.copy(reinterpret_cast<char*>(&bits), sizeof(bits), at);
      bytes += kBlock * std::popcount(bits);
    }
    if (std::ssize(packed) < bytes) return false;
    packed.remove_prefix(bytes);
  }
  return true;
}

// Not initialised: most of it is never touched.
auto Scratch(size_t size) {
  return std::make_unique_for_overwrite<uint8_t[]>(size);  // NOLINT(modernize-avoid-c-arrays)
}

// Undoes the entropy coding. `consume` must then use up the packed pictures.
absl::Status Inflate(std::string_view bytes, int64_t count, const Layout& layout,
                     const auto& consume) {
  const int64_t bound = PackedBound(count, layout);
  if (bound > kMostBytes) return Invalid("a chunk's pictures take more than 1 GiB");
  const size_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (std::cmp_greater(size, bound))
    return Invalid("a chunk's pictures are not a Zstandard frame of at most ", bound, " bytes");
  const auto scratch = Scratch(size);
  std::string_view packed(reinterpret_cast<const char*>(scratch.get()), size);
  if (ZSTD_decompress(scratch.get(), size, bytes.data(), bytes.size()) == size && consume(packed) &&
      packed.empty()) {
    return absl::OkStatus();
  }
  return Invalid("a chunk's pictures do not decompress to ", count, " observations");
}

}  // namespace

std::string CompressPictures(const Episode& episode, const Layout& layout) {
  const int64_t count = episode.transitions() + 1;
  const auto packed = Scratch(PackedBound(count, layout) + kBlock);
  const size_t size =
      Pack(episode.depth, count, Pack(episode.colour, count, packed.get())) - packed.get();

  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> kContext(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(kContext.get(), ZSTD_c_compressionLevel, kLevel);
  ZSTD_CCtx_setParameter(kContext.get(), ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
  ZSTD_CCtx_setParameter(kContext.get(), ZSTD_c_checksumFlag, 1);
  std::string bytes(ZSTD_compressBound(size), '\0');
  const size_t written =
      ZSTD_compress2(kContext.get(), bytes.data(), bytes.size(), packed.get(), size);
  CHECK(ZSTD_isError(written) == 0) << ZSTD_getErrorName(written);
  bytes.resize(written);
  return bytes;
}

absl::Status CheckPictures(std::string_view bytes, int64_t count, const Layout& layout) {
  return Inflate(bytes, count, layout, [&](std::string_view& packed) {
    return Skip(packed, count, 3 * layout.pixels()) && Skip(packed, count, 2 * layout.pixels());
  });
}

absl::Status DecompressPictures(std::string_view bytes, int64_t count, const Layout& layout,
                                Episode& episode) {
  return Inflate(bytes, count, layout, [&](std::string_view& packed) {
    return Unpack(packed, count, 3 * layout.pixels(), episode.colour) &&
           Unpack(packed, count, layout.pixels(), episode.depth);
  });
}

}  // namespace deguv
