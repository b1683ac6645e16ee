#include "replay/store.h"

#include <fcntl.h>

#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/status.h"
#include "replay/records.h"

namespace deguv {
namespace {

constexpr int64_t kSegmentBytes = 64 << 20;
// Space is freed a segment at a time, so the disk holds at most about 1 / this more than is kept.
constexpr int64_t kLeastSegments = 8;

}  // namespace

Store::Store(Path folder, Catalogue catalogue)
    : folder_(std::move(folder)), catalogue_(std::move(catalogue)), durable_(catalogue_.lifetime) {}

absl::Status Store::Configure(int64_t capacity, Header header) {
  const std::scoped_lock lock(mutex_);
  capacity_ = capacity;
  header_ = std::move(header);
  Evict();
  return catalogue_.can_extend ? absl::OkStatus() : StartSegment();
}

absl::Status Store::Append(const ChunkFacts& facts, std::string_view payload) {
  const std::string record = MakeRecord(payload);
  const std::scoped_lock lock(mutex_);
  const auto last = catalogue_.last_sequence.find(facts.writer);
  if (last != catalogue_.last_sequence.end() && facts.sequence <= last->second)
    return absl::OkStatus();

  const Totals in_segment = catalogue_.lifetime - catalogue_.before_segment;
  if (in_segment.bytes > kSegmentBytes || in_segment.transitions * kLeastSegments > capacity_)
    RETURN_IF_ERROR(StartSegment());
  RETURN_IF_ERROR(catalogue_.segments.back()->WriteAt(catalogue_.end, record));
  catalogue_.Add(facts, std::ssize(record));
  return absl::OkStatus();
}

absl::Status Store::Commit() {
  std::unique_lock lock(mutex_);
  const int64_t wanted = catalogue_.lifetime.chunks;
  lock.unlock();
  const std::scoped_lock one_sync(sync_mutex_);
  lock.lock();
  if (durable_.chunks >= wanted) return absl::OkStatus();

  const Totals covered = catalogue_.lifetime;
  const auto segment = catalogue_.segments.back();
  lock.unlock();
  const absl::Status synced = segment->Sync();
  lock.lock();
  failure_.Update(synced);
  RETURN_IF_ERROR(failure_);
  durable_ = covered;
  Evict();
  committed_.notify_all();
  return absl::OkStatus();
}

Store::Entries Store::From(uint64_t first, size_t most, std::chrono::milliseconds wait) {
  std::unique_lock lock(mutex_);
  committed_.wait_for(lock, wait, [&] { return std::cmp_greater(durable_.chunks, first); });
  const int64_t begin = CountBelow(first);
  const int64_t count = std::clamp<int64_t>(CountBelow(durable_.chunks) - begin, 0, most);
  return {catalogue_.entries.begin() + begin, catalogue_.entries.begin() + begin + count};
}

Store::Entries Store::Draw(size_t count, Random& random) const {
  const std::scoped_lock lock(mutex_);
  const auto durable = static_cast<int>(CountBelow(durable_.chunks));
  Entries drawn;
  while (durable > 0 && drawn.size() < count)
    drawn.push_back(catalogue_.entries[random.Below(durable)]);
  return drawn;
}

Store::Sums Store::sums() const {
  const std::scoped_lock lock(mutex_);
  return {durable_, catalogue_.held - (catalogue_.lifetime - durable_)};
}

absl::Status Store::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

absl::Status Store::StartSegment() {
  // Commit syncs only the last segment, and the new header counts this one's chunks.
  if (!catalogue_.segments.empty()) failure_.Update(catalogue_.segments.back()->Sync());
  RETURN_IF_ERROR(failure_);
  const std::string record = MakeRecord(header_(catalogue_));
  const Path path = folder_ / absl::StrFormat("%012d.segment", catalogue_.lifetime.chunks);
  RETURN_IF_ERROR(WriteFileAtomically(path, record));
  ASSIGN_OR_RETURN(File file, File::Open(path, O_RDWR));
  catalogue_.segments.push_back(std::make_shared<File>(std::move(file)));
  catalogue_.end = std::ssize(record);
  catalogue_.can_extend = true;
  catalogue_.before_segment = catalogue_.lifetime;
  return absl::OkStatus();
}

void Store::Evict() {
  auto& entries = catalogue_.entries;
  auto& segments = catalogue_.segments;
  // Only durable chunks displace others, and the newest of them stays whatever its size.
  const int64_t pending = (catalogue_.lifetime - durable_).transitions;
  while (catalogue_.held.transitions - pending > capacity_ &&
         entries.front().through.chunks < durable_.chunks) {
    catalogue_.held = catalogue_.held - entries.front().own();
    entries.pop_front();
  }
  while (!entries.empty() && segments.front() != entries.front().segment) {
    std::error_code ignored;  // A file that stays is evicted again at the next start.
    std::filesystem::remove(segments.front()->path(), ignored);
    segments.pop_front();
  }
}

int64_t Store::CountBelow(uint64_t number) const {
  const auto below = [&](const auto& e) { return std::cmp_less_equal(e.through.chunks, number); };
  return std::ranges::partition_point(catalogue_.entries, below) - catalogue_.entries.begin();
}

std::string ReadPayload(const Catalogue::Entry& entry) {
  const std::string record = entry.segment->ReadAt(entry.offset, entry.bytes).value_or("");
  return std::string(ReadRecord(record).value_or(""));
}

}  // namespace deguv
