#include "sim/custom/files.h"

#include <nlohmann/json.hpp>
#include <set>

#include "common/status.h"
#include "sim/composing.h"

namespace deguv {
namespace {

constexpr int kFormat = 1;
constexpr int64_t kMostBytes = int64_t{200} << 20;

struct Unpacked {
  std::string task_file;
  std::map<std::string, std::string> files;
};

absl::StatusOr<Unpacked> Unpack(const std::string& pack) {
  try {
    const auto json = nlohmann::json::from_msgpack(pack);
    if (json.at("format") != kFormat) return Refused("the task's files are from a newer deguv");
    Unpacked unpacked{json.at("task_file")};
    for (const auto& [name, file] : json.at("files").items())
      unpacked.files[name].assign(file.get_binary().begin(), file.get_binary().end());
    return unpacked;
  } catch (const nlohmann::json::exception& error) {
    return Damaged("the task's packed files are damaged: ", error.what());
  }
}

const std::string& BytesIn(const mjResource* resource) {
  return *static_cast<const std::string*>(resource->data);
}

}  // namespace

TaskFiles::TaskFiles() {
  mj_defaultVFS(&vfs_);
  provider_.data = this;
  provider_.mount = [](mjResource*) { return 1; };
  provider_.open = [](mjResource* resource) {
    const auto bytes = static_cast<TaskFiles*>(resource->provider->data)->Read(resource->name);
    if (!bytes.ok()) return 0;
    resource->data = const_cast<std::string*>(*bytes);
    // MuJoCo keeps decoded meshes, for as long as this stays the same.
    const std::string stamp = absl::StrCat(Checksum(**bytes), " ", (*bytes)->size());
    std::copy_n(stamp.c_str(), stamp.size() + 1, resource->timestamp);
    return 1;
  };
  provider_.modified = [](const mjResource* resource, const char* stamp) {
    return std::string_view(resource->timestamp) == stamp ? 0 : 1;
  };
  provider_.read = [](mjResource* resource, const void** buffer) {
    *buffer = BytesIn(resource).data();
    return static_cast<int>(BytesIn(resource).size());
  };
  provider_.close = [](mjResource* resource) { resource->data = nullptr; };
  Mount(kAssets);
}

// MuJoCo cannot mount the root, so this mounts the path's first folder.
void TaskFiles::Mount(const Path& path) {
  const std::string& name = path.native();
  mj_mountVFS(&vfs_, name.substr(0, name.find('/', 1)).c_str(), &provider_);
}

Path TaskFiles::OpenOnDisk(const Path& task_file) {
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator("/", unlisted)) Mount(entry.path());
  return task_file_ = std::filesystem::absolute(task_file).lexically_normal();
}

absl::StatusOr<Path> TaskFiles::OpenPack(const std::string& pack) {
  ASSIGN_OR_RETURN(Unpacked unpacked, Unpack(pack));
  own_ = std::move(unpacked.files);
  packed_ = true;
  for (const auto& [name, bytes] : own_) Mount(name);
  return task_file_ = unpacked.task_file;
}

absl::StatusOr<const std::string*> TaskFiles::Read(const Path& path) {
  const std::string name = path.lexically_normal();
  const bool asset = name.starts_with(kAssets);
  const std::scoped_lock lock(mutex_);
  auto& known = asset ? assets_ : own_;
  if (known.contains(name)) return &known[name];
  if (packed_ && !asset) return refusal_ = Invalid(name, " is not among the task's packed files");
  auto bytes =
      ReadFile(asset ? AssetsFolder().concat(name.substr(kAssets.size())) : Path(name), kMostBytes);
  if (!bytes.ok()) return refusal_ = Invalid(bytes.status().message());
  if (!asset) own_bytes_ += std::ssize(*bytes);
  if (own_bytes_ > kMostBytes)
    return refusal_ = Invalid("the task's files pass the limit of ", kMostBytes >> 20, " MiB");
  return &(known[name] = *std::move(bytes));
}

std::string TaskFiles::Pack() const {
  nlohmann::json json = {{"format", kFormat}, {"task_file", task_file_.string()}};
  for (const auto& [name, bytes] : own_)
    json["files"][name] = nlohmann::json::binary(std::vector<uint8_t>(bytes.begin(), bytes.end()));
  std::string pack;
  nlohmann::json::to_msgpack(json, pack);
  return pack;
}

bool SameTaskFiles(const std::string& a, const std::string& b) {
  const auto contents = [](const std::string& pack) {
    std::multiset<std::string> all;
    for (auto& [name, bytes] : Unpack(pack).value_or(Unpacked()).files)
      all.insert(std::move(bytes));
    return all;
  };
  return contents(a) == contents(b);
}

Path TaskPackPath(const Path& run_dir) { return run_dir / "task.msgpack"; }

absl::StatusOr<std::string> ReadTaskPack(const Path& run_dir) {
  if (!std::filesystem::exists(TaskPackPath(run_dir))) return "";
  return ReadFile(TaskPackPath(run_dir), 2 * kMostBytes);
}

}  // namespace deguv
