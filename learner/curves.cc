#include "learner/curves.h"

#include <fcntl.h>

#include <bit>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "common/status.h"
#include "proto/tensorboard.pb.h"

namespace deguv {
namespace {

// A TFRecord: the length and the event, each followed by its masked checksum.
std::string RecordOf(proto::BoardEvent event) {
  const auto checked = [](std::string_view bytes) {
    return absl::StrCat(bytes, BytesOf(std::rotr(Checksum(bytes), 15) + 0xa282ead8U));
  };
  event.set_wall_time(absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()));
  const std::string bytes = event.SerializeAsString();
  return checked(BytesOf(uint64_t{bytes.size()})) + checked(bytes);
}

absl::Status AppendTo(const Path& path, const std::string& opening, const std::string& bytes) {
  RETURN_IF_ERROR(MakeFolder(path.parent_path()));
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_WRONLY | O_CREAT));
  ASSIGN_OR_RETURN(const int64_t size, file.Size());
  const absl::Status written = file.WriteAt(size, size == 0 ? opening + bytes : bytes);
  if (!written.ok()) file.Truncate(size).IgnoreError();  // Half a row would spoil the next.
  return written;
}

}  // namespace

Curves::Curves(const Path& run_dir, const std::string& name, int64_t epoch)
    : name_(name),
      table_(run_dir / (name + ".csv")),
      events_(run_dir / "tensorboard" / name / absl::StrFormat("events.out.tfevents.%06d", epoch)) {
}

absl::Status Curves::Append(int64_t frames, const Scalars& row) const {
  std::string header = "frames";
  std::string line = absl::StrCat(frames);
  proto::BoardEvent event;
  event.set_step(frames);
  for (const auto& [key, value] : row) {
    absl::StrAppend(&header, ",", key);
    line += ',';
    if (std::isnan(value)) continue;
    absl::StrAppendFormat(&line, "%.8g", value);
    auto& scalar = *event.mutable_summary()->add_values();
    scalar.set_tag(absl::StrCat(name_, "/", key));
    scalar.set_value(static_cast<float>(value));
  }
  proto::BoardEvent opening;
  opening.set_file_version("brain.Event:2");
  RETURN_IF_ERROR(AppendTo(table_, header + "\n", line + "\n"));
  return AppendTo(events_, RecordOf(opening), RecordOf(event));
}

}  // namespace deguv
