#include "common/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "common/random.h"
#include "common/status.h"
#include "common/text.h"
#include "crc32c/crc32c.h"

namespace deguv {

absl::StatusOr<File> File::Open(const Path& path, int flags, int mode) {
  File file(path, open(path.c_str(), flags | O_CLOEXEC, mode));
  if (file.descriptor_ < 0) return file.Failure("open");
  return file;
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status File::Failure(std::string_view action) const {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("cannot ", action, " ", path_.string()));
}

absl::StatusOr<int64_t> File::Size() const {
  struct stat facts{};
  if (fstat(descriptor_, &facts) != 0) return Failure("inspect");
  return facts.st_size;
}

absl::StatusOr<std::string> File::ReadAt(int64_t offset, int64_t size) const {
  std::string bytes(size, '\0');
  int64_t done = 0;
  while (done < size) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(descriptor_, &bytes[done], size - done, offset + done));
    if (count < 0) return Failure("read");
    if (count == 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

absl::Status File::WriteAt(int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), offset));
    if (count < 0) return Failure("write");
    bytes.remove_prefix(count);
    offset += count;
  }
  return absl::OkStatus();
}

absl::Status File::Append(std::string_view bytes) const {
  ASSIGN_OR_RETURN(const int64_t size, Size());
  const absl::Status written = WriteAt(size, bytes);
  if (!written.ok()) Truncate(size).IgnoreError();
  return written;
}

absl::Status File::Truncate(int64_t size) const {
  return ftruncate(descriptor_, size) == 0 ? absl::OkStatus() : Failure("truncate");
}

absl::Status File::Sync() const {
  return fdatasync(descriptor_) == 0 ? absl::OkStatus() : Failure("sync");
}

bool File::TryLock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

absl::StatusOr<std::string> ReadFile(const Path& path, int64_t limit) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY | O_NONBLOCK));
  if (!std::filesystem::is_regular_file(path))
    return Invalid(path.string(), " is not a plain file");
  ASSIGN_OR_RETURN(const int64_t size, file.Size());
  if (size > limit) {
    return Invalid(path.string(), " is larger than the limit of ", FormatBytes(limit));
  }
  return file.ReadAt(0, size);
}

absl::Status WriteFileAtomically(const Path& path, std::string_view bytes, int mode) {
  const Path draft = absl::StrCat(path.string(), ".", UniqueId(), ".draft");
  const absl::Status status = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const File file, File::Open(draft, O_WRONLY | O_CREAT | O_TRUNC, mode));
    RETURN_IF_ERROR(file.WriteAt(0, bytes));
    RETURN_IF_ERROR(file.Sync());
    return Rename(draft, path);
  }();
  if (!status.ok()) unlink(draft.c_str());
  return status;
}

void RemoveDrafts(const Path& folder) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    const Path& path = entry.path();
    if (uint64_t id = 0; path.extension() == ".draft" && path.stem().has_extension() &&
                         absl::SimpleAtoi(path.stem().extension().string().substr(1), &id))
      unlink(path.c_str());
  }
}

absl::Status Rename(const Path& from, const Path& to) {
  if (rename(from.c_str(), to.c_str()) != 0)
    return absl::ErrnoToStatus(errno, "cannot replace " + to.string());
  ASSIGN_OR_RETURN(const File folder,
                   File::Open(std::filesystem::absolute(to).parent_path(), O_RDONLY));
  return folder.Sync();
}

absl::Status MakeFolder(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return Refused("cannot make the folder ", folder.string(), ": ", error.message());
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Path>> FindFiles(const Path& folder,
                                            std::span<const std::string_view> endings) {
  std::vector<Path> paths;
  try {
    for (std::filesystem::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
      const Path& path = entry->path();
      if (path.filename().string().starts_with(".")) {
        entry.disable_recursion_pending();
      } else if (std::ranges::count(endings, absl::AsciiStrToLower(path.extension().string())) >
                     0 &&
                 entry->is_regular_file()) {
        paths.push_back(path);
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    return Invalid("cannot read the folder ", folder.string(), ": ", error.code().message());
  }
  std::ranges::sort(
      paths, [](const Path& a, const Path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return paths;
}

absl::StatusOr<File> ClaimFolder(const Path& folder) {
  RETURN_IF_ERROR(MakeFolder(folder));
  ASSIGN_OR_RETURN(File lock, File::Open(folder / ".lock", O_RDWR | O_CREAT));
  if (!lock.TryLock()) return Refused(folder.string(), " is in use by another deguv process");
  return lock;
}

uint32_t Checksum(std::string_view bytes) { return crc32c::Crc32c(bytes.data(), bytes.size()); }

}  // namespace deguv
