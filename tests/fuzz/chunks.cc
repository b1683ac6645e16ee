// Fuzzes what reads chunks: from the wire, and from a shard's files. The first byte says how the
// rest is wrapped, so that checksums and compression do not hide the code behind them.

#include <zstd.h>

#include <fstream>

#include "absl/strings/str_split.h"
#include "common/noise_episode.h"
#include "replay/chunk.h"
#include "replay/records.h"
#include "replay/segments.h"
#include "tests/fuzz/corpus.h"

namespace deguv {
namespace {

constexpr Layout kLayout{.image_size = 5, .action_size = 2, .state_size = 1};
constexpr std::string_view kBetweenRecords = "<record>";
enum Wrapping : uint8_t { kChunk, kPackedPictures, kFile, kRecords, kWrappings };

proto::Chunk SoundChunk() { return EncodeChunk(NoiseEpisode(kLayout, 2, 1), kLayout); }

// A shard must store exactly what a learner can read.
void Read(const proto::Chunk& chunk) {
  const auto episode = DecodeChunk(chunk, kLayout);
  CHECK_EQ(CheckChunk(chunk, kLayout).ok(), episode.ok());
  if (!episode.ok()) return;
  CHECK_EQ(std::ssize(episode->depth), (episode->transitions() + 1) * kLayout.pixels());
  CHECK(DecodeChunk(EncodeChunk(*episode, kLayout), kLayout).value().colour == episode->colour);
}

void ReadPacked(std::string_view packed) {
  proto::Chunk chunk = SoundChunk();
  std::string& frame = *chunk.mutable_pictures();
  frame.resize(ZSTD_compressBound(packed.size()));
  frame.resize(ZSTD_compress(frame.data(), frame.size(), packed.data(), packed.size(), 1));
  Read(chunk);
}

void Recover(std::string_view file) {
  const Path folder = absl::StrCat("/dev/shm/deguv-fuzz-", getpid());
  CHECK_OK(MakeFolder(folder));
  std::ofstream(folder / "000000000000.segment") << file;
  if (const auto found = RecoverSegments(folder); found.ok()) {
    for (const Catalogue::Entry& entry : found->catalogue.entries)
      CHECK(ReadRecord(entry.segment->ReadAt(entry.offset, entry.bytes).value()));
  }
  std::filesystem::remove_all(folder);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const proto::Chunk chunk = SoundChunk();
  const std::string bytes = chunk.SerializeAsString();
  const std::string header = SegmentHeader({}, {});
  std::string packed(1 << 12, '\0');
  packed.resize(ZSTD_decompress(packed.data(), packed.size(), chunk.pictures().data(),
                                chunk.pictures().size()));
  AddToCorpus("chunk", char{kChunk} + bytes);
  AddToCorpus("packed", char{kPackedPictures} + packed);
  AddToCorpus("file", char{kFile} + MakeRecord(header) + MakeRecord(bytes) + MakeRecord(bytes));
  AddToCorpus("records", char{kRecords} + absl::StrCat(header, kBetweenRecords, bytes));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const std::string_view rest(reinterpret_cast<const char*>(data) + 1, size - 1);
  const int wrapping = data[0] % kWrappings;
  if (proto::Chunk chunk; wrapping == kChunk && chunk.ParseFromString(rest)) Read(chunk);
  if (wrapping == kPackedPictures) ReadPacked(rest);
  if (wrapping == kFile) Recover(rest);
  if (wrapping == kRecords) {
    std::string file;
    for (const auto payload : absl::StrSplit(rest, kBetweenRecords)) file += MakeRecord(payload);
    Recover(file);
  }
  return 0;
}

}  // namespace deguv
