#include "learner/snapshots.h"

#include <ranges>

#include "absl/strings/numbers.h"
#include "common/console.h"

namespace deguv {
namespace {

constexpr const char* kQueued = "snapshots/queued";
constexpr const char* kScored = "snapshots";

Path PathOf(const Path& folder, int64_t frames) {
  return folder / absl::StrCat(frames, ".safetensors");
}

std::map<int64_t, Path> List(const Path& folder) {
  std::map<int64_t, Path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    int64_t frames = 0;
    if (absl::SimpleAtoi(entry.path().stem().string(), &frames) && entry == PathOf(folder, frames))
      files[frames] = entry;
  }
  return files;
}

bool IsLate(int64_t snapshot, double share, int64_t frames) {
  return frames - snapshot + 0.5 < share * frames;
}

}  // namespace

void SnapshotQueue::Recover() {
  RemoveDrafts(run_dir_ / kQueued);
  const std::scoped_lock lock(mutex_);
  for (const auto& [frames, path] : List(run_dir_ / kQueued)) {
    if (const auto saved = ReadCheckpoint(path); saved.ok()) {
      entries_[frames] = {{saved->progress.epoch, saved->progress.updates, frames}};
    } else {
      Log(saved.status().message(), "; it will have no score");
    }
  }
}

void SnapshotQueue::Add(const Checkpoint& snapshot) {
  const Progress& at = snapshot.progress;
  std::string bytes = SerialiseCheckpoint(snapshot);
  const std::scoped_lock lock(mutex_);
  const bool saved = MakeFolder(run_dir_ / kQueued).ok() &&
                     WriteFileAtomically(PathOf(run_dir_ / kQueued, at.frames), bytes).ok();
  entries_[at.frames] = {{at.epoch, at.updates, at.frames, saved ? "" : std::move(bytes)}};
  added_.notify_all();
}

std::shared_ptr<const Snapshot> SnapshotQueue::Take(uint64_t worker,
                                                    const std::function<bool(uint64_t)>& live,
                                                    absl::Duration wait) {
  std::unique_lock lock(mutex_);
  const auto oldest_free = [&] {
    return std::ranges::find_if(entries_, [&](const auto& entry) {
      return entry.second.worker == worker || !live(entry.second.worker);
    });
  };
  if (!added_.wait_for(lock, absl::ToChronoNanoseconds(wait),
                       [&] { return oldest_free() != entries_.end(); }))
    return nullptr;
  const auto entry = oldest_free();
  for (Entry& other : std::views::values(entries_)) {
    if (other.worker == worker) other.worker = 0;
  }
  entry->second.worker = worker;
  auto snapshot = std::make_shared<Snapshot>(entry->second.snapshot);
  if (!snapshot->bytes.empty()) return snapshot;
  auto bytes = ReadFile(PathOf(run_dir_ / kQueued, entry->first), kLargestCheckpoint);
  if (!bytes.ok()) {
    Log(bytes.status().message(), "; that snapshot will have no score");
    entries_.erase(entry);
    return nullptr;
  }
  snapshot->bytes = *std::move(bytes);
  return snapshot;
}

void SnapshotQueue::Settle(int64_t frames, const std::function<void()>& record) {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.extract(frames);
  if (!entry) return;
  record();
  const Path kept = PathOf(run_dir_ / kScored, frames);
  const std::string& unsaved = entry.mapped().snapshot.bytes;
  const absl::Status status = unsaved.empty() ? Rename(PathOf(run_dir_ / kQueued, frames), kept)
                                              : WriteFileAtomically(kept, unsaved);
  if (!status.ok()) Log("a snapshot was scored, and not kept: ", status.message());
  // However far the run goes on, these will never be in its last share.
  const std::map<int64_t, Path> files = List(run_dir_ / kScored);
  for (const auto& [at, path] : files) {
    if (std::error_code ignored; !IsLate(at, kept_share_, files.rbegin()->first))
      std::filesystem::remove(path, ignored);
  }
}

bool SnapshotQueue::empty() const {
  const std::scoped_lock lock(mutex_);
  return entries_.empty();
}

std::vector<Path> ScoredSnapshots(const Path& run_dir, double share, int64_t frames) {
  std::map<int64_t, Path> files = List(run_dir / kScored);
  files.merge(List(run_dir / kQueued));
  std::vector<Path> late;
  for (const auto& [at, path] : files) {
    if (at <= frames && IsLate(at, share, frames)) late.push_back(path);
  }
  return late;
}

}  // namespace deguv
