// Files that survive a crash, and folders with one owner.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace deguv {

using Path = std::filesystem::path;

// An open file or folder. Errors name its path.
class File {
 public:
  // `flags` and `mode` are those of open(2).
  static absl::StatusOr<File> Open(const Path& path, int flags, int mode = 0666);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] absl::StatusOr<int64_t> Size() const;
  // Returns fewer than `size` bytes only at the end of the file.
  [[nodiscard]] absl::StatusOr<std::string> ReadAt(int64_t offset, int64_t size) const;
  [[nodiscard]] absl::Status WriteAt(int64_t offset, std::string_view bytes) const;
  // Writes all of the bytes at the end, or none.
  [[nodiscard]] absl::Status Append(std::string_view bytes) const;
  [[nodiscard]] absl::Status Truncate(int64_t size) const;
  [[nodiscard]] absl::Status Sync() const;
  // Takes an exclusive lock that lasts until the file is closed or the process dies.
  [[nodiscard]] bool TryLock() const;

 private:
  File(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  [[nodiscard]] absl::Status Failure(std::string_view action) const;

  Path path_;
  int descriptor_;
};

// Refuses a file of more than `limit` bytes.
absl::StatusOr<std::string> ReadFile(const Path& path, int64_t limit);

// After a crash, `path` holds either its old bytes or all of the new ones.
absl::Status WriteFileAtomically(const Path& path, std::string_view bytes, int mode = 0666);
// Removes what such writes left in a folder of ours when a crash cut them short.
void RemoveDrafts(const Path& folder);

// Replaces `to`, durably. Both are on one file system.
absl::Status Rename(const Path& from, const Path& to);

absl::Status MakeFolder(const Path& folder);

// The files in a folder and below it that have one of the endings, in any letter case. Leaves out
// hidden ones. Sorted by name, with numbers by their value.
absl::StatusOr<std::vector<Path>> FindFiles(const Path& folder,
                                            std::span<const std::string_view> endings);

// Makes the folder if need be, and keeps other processes out while the result lives.
absl::StatusOr<File> ClaimFolder(const Path& folder);

// A number or a plain struct, as it lies in memory.
std::string_view BytesOf(const auto& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

uint32_t Checksum(std::string_view bytes);  // CRC-32C.

}  // namespace deguv
