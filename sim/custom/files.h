// The files of a user's task. They are noted as they are read from the disk, so that they can be
// packed, and then read from the pack on any machine.
#pragma once

#include <mujoco/mujoco.h>

#include <map>
#include <mutex>
#include <string>

#include "common/files.h"

namespace deguv {

class TaskFiles {
 public:
  // Files below this are the installed assets, which every machine has.
  static constexpr std::string_view kAssets = "/deguv-assets";

  TaskFiles();
  TaskFiles(const TaskFiles&) = delete;
  ~TaskFiles() { mj_deleteVFS(&vfs_); }

  // Call one of these first. Each returns the path to Read the task file at.
  Path OpenOnDisk(const Path& task_file);
  absl::StatusOr<Path> OpenPack(const std::string& pack);

  // Thread-safe. The path is absolute.
  absl::StatusOr<const std::string*> Read(const Path& path);
  // The same for MuJoCo, which cannot say why a file would not open. `refusal` can.
  [[nodiscard]] const mjVFS* vfs() const { return &vfs_; }
  [[nodiscard]] const absl::Status& refusal() const { return refusal_; }

  [[nodiscard]] std::string Pack() const;

 private:
  void Mount(const Path& path);

  mjpResourceProvider provider_{};
  mjVFS vfs_{};
  Path task_file_;
  bool packed_ = false;

  std::mutex mutex_;
  std::map<std::string, std::string> own_, assets_;
  int64_t own_bytes_ = 0;
  absl::Status refusal_;
};

// Whether two packs hold the same contents, wherever their files were.
bool SameTaskFiles(const std::string& a, const std::string& b);

// Where a run keeps its pack, and the pack, which is empty if there is none.
Path TaskPackPath(const Path& run_dir);
absl::StatusOr<std::string> ReadTaskPack(const Path& run_dir);

}  // namespace deguv
