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

}  // namespace

Curves::Curves(const Path& run_dir, const std::string& name, int64_t epoch)
    : name_(name),
      table_(run_dir / (name + ".csv")),
      events_(run_dir / "tensorboard" / name / absl::StrFormat("events.out.tfevents.%06d", epoch)) {
}

absl::Status Curves::Append(int64_t frames, Scalars row) const {
  proto::BoardEvent event;
  event.set_step(frames);
  for (const auto& [key, value] : row) {
    if (std::isnan(value)) continue;
    auto& scalar = *event.mutable_summary()->add_values();
    scalar.set_tag(absl::StrCat(name_, "/", key));
    scalar.set_value(static_cast<float>(value));
  }
  row["frames"] = frames;
  RETURN_IF_ERROR(AppendRow(table_, row));

  proto::BoardEvent opening;
  opening.set_file_version("brain.Event:2");
  RETURN_IF_ERROR(MakeFolder(events_.parent_path()));
  ASSIGN_OR_RETURN(const File file, File::Open(events_, O_WRONLY | O_CREAT));
  ASSIGN_OR_RETURN(const int64_t size, file.Size());
  return file.Append((size == 0 ? RecordOf(opening) : "") + RecordOf(event));
}

}  // namespace deguv
