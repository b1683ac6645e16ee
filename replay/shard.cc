#include "replay/shard.h"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "common/console.h"
#include "common/status.h"
#include "replay/chunk.h"
#include "replay/records.h"

namespace deguv {
namespace {

constexpr uint32_t kFormatVersion = 1;
constexpr int64_t kSegmentBytes = 64 << 20;
constexpr int64_t kLargestSegment = int64_t{1} << 30;
// Space is freed a segment at a time, so the disk holds at most about 1 / this more than is kept.
constexpr int64_t kLeastSegments = 8;
constexpr int64_t kBytesPerRead = 8 << 20;
constexpr uint32_t kLargestDimension = 4096;

}  // namespace

absl::StatusOr<std::unique_ptr<Shard>> Shard::Open(const Path& folder) {
  ASSIGN_OR_RETURN(File claim, ClaimFolder(folder));
  std::unique_ptr<Shard> shard(new Shard(folder, std::move(claim)));
  std::set<Path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".segment") paths.insert(entry.path());
  }
  const std::scoped_lock lock(shard->mutex_);
  for (const Path& path : paths) RETURN_IF_ERROR(shard->Recover(path));
  if (!paths.empty()) {
    // A tail that was being written at a crash was never acknowledged.
    RETURN_IF_ERROR(shard->segments_.back()->Truncate(shard->end_));
    RETURN_IF_ERROR(shard->segments_.back()->Sync());
  }
  shard->durable_ = shard->appended_;
  shard->Evict();
  return shard;
}

absl::Status Shard::Recover(const Path& path) {
  ASSIGN_OR_RETURN(const std::string contents, ReadFile(path, kLargestSegment));
  const std::string_view bytes = contents;
  const auto first = ReadRecord(bytes);
  proto::SegmentHeader header;
  if (!first || !header.ParseFromString(*first)) {
    return Damaged(path.string(),
                   " is damaged at its start; remove it to go on without its chunks");
  }
  if (header.format_version() != kFormatVersion) {
    return Refused(path.string(), " has format version ", header.format_version(),
                   ", and this deguv reads ", kFormatVersion);
  }
  if (!segments_.empty() && header.binding().run() != binding_.run()) {
    return Refused(path.string(), " belongs to another run than the files beside it");
  }
  ASSIGN_OR_RETURN(File file, File::Open(path, O_RDWR));
  segments_.push_back(std::make_shared<File>(std::move(file)));
  binding_ = header.binding();
  appended_ = before_segment_ = Totals::From(header.before());
  last_sequence_ = {header.last_sequence().begin(), header.last_sequence().end()};
  end_ = kRecordHeaderBytes + std::ssize(*first);

  int64_t unreadable = std::ssize(bytes) - end_;
  for (int64_t offset = end_; offset < std::ssize(bytes);) {
    const auto payload = ReadRecord(bytes.substr(offset));
    if (proto::Chunk chunk; payload && chunk.ParseFromString(*payload)) {
      end_ = offset;
      Index(chunk, kRecordHeaderBytes + std::ssize(*payload));
      unreadable -= end_ - offset;
      offset = end_;
    } else {
      ++offset;
    }
  }
  if (unreadable > 0) Log("passed over ", unreadable, " torn or damaged bytes in ", path.string());
  return absl::OkStatus();
}

absl::StatusOr<proto::ShardStatus> Shard::Bind(const proto::Binding& binding) {
  const proto::Layout& layout = binding.layout();
  if (binding.run() == 0 || binding.capacity() == 0 || binding.capacity() > INT64_MAX ||
      layout.image_size() == 0 ||
      std::max({layout.image_size(), layout.action_size(), layout.state_size()}) >
          kLargestDimension) {
    return Invalid("a binding needs a run, a capacity and sizes up to ", kLargestDimension);
  }
  {
    const std::scoped_lock lock(mutex_);
    if (segments_.empty()) {
      binding_ = binding;
      RETURN_IF_ERROR(StartSegment());
    }
    RETURN_IF_ERROR(CheckRun(binding.run()));
    if (FromProto(layout) != FromProto(binding_.layout()))
      return Refused("it holds chunks of other sizes");
    binding_.set_capacity(binding.capacity());
  }
  return Status();
}

absl::Status Shard::Append(const proto::Chunk& chunk) {
  const std::string record = MakeRecord(chunk.SerializeAsString());
  const std::scoped_lock lock(mutex_);
  RETURN_IF_ERROR(CheckRun(chunk.run()));
  RETURN_IF_ERROR(CheckChunk(chunk, FromProto(binding_.layout())));
  if (chunk.sequence() == 0) return Invalid("a chunk's sequence starts at 1");
  if (chunk.sequence() <= last_sequence_[chunk.writer()]) return absl::OkStatus();

  const Totals in_segment = appended_ - before_segment_;
  if (in_segment.bytes > kSegmentBytes ||
      std::cmp_greater(in_segment.transitions * kLeastSegments, binding_.capacity())) {
    RETURN_IF_ERROR(StartSegment());
  }
  RETURN_IF_ERROR(segments_.back()->WriteAt(end_, record));
  Index(chunk, std::ssize(record));
  return absl::OkStatus();
}

absl::Status Shard::Commit() {
  std::unique_lock lock(mutex_);
  const int64_t wanted = appended_.chunks;
  lock.unlock();
  const std::scoped_lock one_sync(sync_mutex_);
  lock.lock();
  if (durable_.chunks >= wanted) return absl::OkStatus();

  const Totals covered = appended_;
  const auto segment = segments_.back();
  lock.unlock();
  const absl::Status synced = segment->Sync();
  lock.lock();
  sync_failure_.Update(synced);
  RETURN_IF_ERROR(sync_failure_);
  durable_ = covered;
  Evict();
  committed_.notify_all();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<proto::ReadReply>> Shard::Read(const proto::ReadRequest& request,
                                                          std::chrono::milliseconds wait) {
  std::vector<Entry> chosen;
  {
    std::unique_lock lock(mutex_);
    RETURN_IF_ERROR(CheckRun(request.run()));
    committed_.wait_for(lock, wait,
                        [&] { return std::cmp_greater(durable_.chunks, request.first()); });
    auto entry = std::ranges::partition_point(entries_, [&](const Entry& e) {
      return std::cmp_less_equal(e.through.chunks, request.first());
    });
    for (int64_t bytes = 0; entry != entries_.end() && entry->through.chunks <= durable_.chunks &&
                            bytes < kBytesPerRead;
         ++entry) {
      chosen.push_back(*entry);
      bytes += entry->own.bytes;
    }
  }
  std::vector<proto::ReadReply> replies;
  for (const Entry& entry : chosen) {
    ASSIGN_OR_RETURN(const std::string record,
                     entry.segment->ReadAt(entry.offset, entry.own.bytes));
    proto::ReadReply& reply = replies.emplace_back();
    reply.set_number(entry.through.chunks - 1);
    entry.through.To(*reply.mutable_through());
    reply.set_chunk(ReadRecord(record).value_or(""));
  }
  return replies;
}

proto::ShardStatus Shard::Status() const {
  const std::scoped_lock lock(mutex_);
  proto::ShardStatus status;
  durable_.To(*status.mutable_lifetime());
  (held_ - (appended_ - durable_)).To(*status.mutable_held());
  return status;
}

absl::Status Shard::StartSegment() {
  // Commit syncs only the last segment, and the new header counts this one's chunks.
  if (!segments_.empty()) sync_failure_.Update(segments_.back()->Sync());
  RETURN_IF_ERROR(sync_failure_);
  proto::SegmentHeader header;
  header.set_format_version(kFormatVersion);
  *header.mutable_binding() = binding_;
  appended_.To(*header.mutable_before());
  header.mutable_last_sequence()->insert(last_sequence_.begin(), last_sequence_.end());
  const std::string record = MakeRecord(header.SerializeAsString());
  const Path path = folder_ / absl::StrFormat("%012d.segment", appended_.chunks);
  RETURN_IF_ERROR(WriteFileAtomically(path, record));
  ASSIGN_OR_RETURN(File file, File::Open(path, O_RDWR));
  segments_.push_back(std::make_shared<File>(std::move(file)));
  end_ = std::ssize(record);
  before_segment_ = appended_;
  return absl::OkStatus();
}

void Shard::Index(const proto::Chunk& chunk, int64_t bytes) {
  const Totals own{
      .chunks = 1, .transitions = chunk.rewards_size(), .frames = chunk.frames(), .bytes = bytes};
  appended_ = appended_ + own;
  held_ = held_ + own;
  entries_.push_back(
      {.segment = segments_.back(), .offset = end_, .own = own, .through = appended_});
  end_ += bytes;
  last_sequence_[chunk.writer()] = chunk.sequence();
}

void Shard::Evict() {
  // Only durable chunks displace others, and the newest of them stays whatever its size.
  const int64_t pending = (appended_ - durable_).transitions;
  while (std::cmp_greater(held_.transitions - pending, binding_.capacity()) &&
         entries_.front().through.chunks < durable_.chunks) {
    held_ = held_ - entries_.front().own;
    entries_.pop_front();
  }
  while (!entries_.empty() && segments_.front() != entries_.front().segment) {
    std::error_code ignored;  // A file that stays is evicted again at the next start.
    std::filesystem::remove(segments_.front()->path(), ignored);
    segments_.pop_front();
  }
}

absl::Status Shard::CheckRun(uint64_t run) const {
  if (segments_.empty()) return absl::UnavailableError("no learner has connected to it yet");
  if (run != binding_.run()) return Refused(folder_.string(), " holds the replay of another run");
  return absl::OkStatus();
}

}  // namespace deguv
