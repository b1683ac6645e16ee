#include "replay/segments.h"

#include <fcntl.h>

#include <set>

#include "absl/strings/numbers.h"
#include "common/console.h"
#include "common/status.h"
#include "replay/chunk.h"
#include "replay/records.h"

namespace deguv {
namespace {

constexpr uint32_t kFormatVersion = 1;
constexpr int64_t kLargestSegment = int64_t{1} << 30;

absl::Status TakeHeader(const proto::SegmentHeader& header, Recovered& found) {
  if (header.format_version() != kFormatVersion) {
    return Refused("it has format version ", header.format_version(), ", and this deguv reads ",
                   kFormatVersion);
  }
  if (found.binding.run() != 0 && header.binding().run() != found.binding.run())
    return Refused("it belongs to another run than the files beside it");
  found.binding = header.binding();
  found.catalogue.lifetime = found.catalogue.before_segment = FromProto(header.before());
  found.catalogue.last_sequence = {header.last_sequence().begin(), header.last_sequence().end()};
  return absl::OkStatus();
}

absl::Status Recover(const Path& path, Recovered& found) {
  ASSIGN_OR_RETURN(const std::string contents, ReadFile(path, kLargestSegment));
  const std::string_view bytes = contents;
  Catalogue& catalogue = found.catalogue;
  const auto first = ReadRecord(bytes);
  proto::SegmentHeader header;
  catalogue.can_extend = first && header.ParseFromString(*first);
  catalogue.end = catalogue.can_extend ? kRecordHeaderBytes + std::ssize(*first) : 0;
  if (catalogue.can_extend) {
    RETURN_IF_ERROR(Within(path.string(), TakeHeader(header, found)));
  } else if (int64_t number = 0; absl::SimpleAtoi(path.stem().string(), &number)) {
    catalogue.lifetime.chunks = std::max(catalogue.lifetime.chunks, number);
  }
  ASSIGN_OR_RETURN(File file, File::Open(path, O_RDWR));
  catalogue.segments.push_back(std::make_shared<File>(std::move(file)));

  int64_t unreadable = std::ssize(bytes) - catalogue.end;
  for (int64_t offset = catalogue.end; offset < std::ssize(bytes);) {
    const auto payload = ReadRecord(bytes.substr(offset));
    if (proto::Chunk chunk; payload && chunk.ParseFromString(*payload)) {
      if (found.binding.run() == 0) found.binding.set_run(chunk.run());
      catalogue.end = offset;
      catalogue.Add(FactsOf(chunk), kRecordHeaderBytes + std::ssize(*payload));
      unreadable -= catalogue.end - offset;
      offset = catalogue.end;
    } else {
      ++offset;
    }
  }
  if (unreadable > 0) Log("passed over ", unreadable, " torn or damaged bytes in ", path.string());
  if (catalogue.end > 0) return absl::OkStatus();
  // Nothing in it can be read, and the next segment may need its name.
  catalogue.segments.pop_back();
  return Rename(path, path.string() + ".damaged");
}

}  // namespace

std::string SegmentHeader(const proto::Binding& binding, const Catalogue& catalogue) {
  proto::SegmentHeader header;
  header.set_format_version(kFormatVersion);
  *header.mutable_binding() = binding;
  *header.mutable_before() = ToProto(catalogue.lifetime);
  header.mutable_last_sequence()->insert(catalogue.last_sequence.begin(),
                                         catalogue.last_sequence.end());
  return header.SerializeAsString();
}

absl::StatusOr<Recovered> RecoverSegments(const Path& folder) {
  RemoveDrafts(folder);
  std::set<Path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".segment") paths.insert(entry.path());
  }
  Recovered found;
  for (const Path& path : paths) RETURN_IF_ERROR(Recover(path, found));
  if (const Catalogue& catalogue = found.catalogue; catalogue.end > 0) {
    // A tail that was being written at a crash was never acknowledged.
    RETURN_IF_ERROR(catalogue.segments.back()->Truncate(catalogue.end));
    RETURN_IF_ERROR(catalogue.segments.back()->Sync());
  }
  return found;
}

}  // namespace deguv
