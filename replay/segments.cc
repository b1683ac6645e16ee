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
  if (found.binding.run() != 0 && header.binding().run() != found.binding.run())
    return Refused("it belongs to another run than the files beside it");
  found.binding = header.binding();
  found.catalogue.lifetime = found.catalogue.before_segment = FromProto(header.before());
  found.catalogue.last_sequence = {header.last_sequence().begin(), header.last_sequence().end()};
  return absl::OkStatus();
}

absl::Status Recover(const Path& path, Recovered& found) {
  ASSIGN_OR_RETURN(const SegmentContents contents, ReadSegment(path));
  Catalogue& catalogue = found.catalogue;
  catalogue.can_extend = contents.header.has_value();
  catalogue.end = contents.header_end;
  if (contents.header) {
    RETURN_IF_ERROR(Within(path.string(), TakeHeader(*contents.header, found)));
  } else if (int64_t number = 0; absl::SimpleAtoi(path.stem().string(), &number)) {
    catalogue.lifetime.chunks = std::max(catalogue.lifetime.chunks, number);
  }
  ASSIGN_OR_RETURN(File file, File::Open(path, O_RDWR));
  catalogue.segments.push_back(std::make_shared<File>(std::move(file)));

  for (const auto& [start, end, chunk] : contents.records) {
    if (found.binding.run() == 0) found.binding.set_run(chunk.run());
    catalogue.end = start;
    catalogue.Add(FactsOf(chunk), end - start);
  }
  if (contents.unreadable > 0)
    Log("passed over ", contents.unreadable, " torn or damaged bytes in ", path.string());
  if (catalogue.end > 0) return absl::OkStatus();
  // Nothing in it can be read, and the next segment may need its name.
  catalogue.segments.pop_back();
  return Rename(path, path.string() + ".damaged");
}

}  // namespace

absl::StatusOr<SegmentContents> ReadSegment(const Path& path) {
  ASSIGN_OR_RETURN(const std::string file, ReadFile(path, kLargestSegment));
  const std::string_view bytes = file;
  SegmentContents contents{.size = std::ssize(bytes)};
  const auto first = ReadRecord(bytes);
  if (proto::SegmentHeader header; first && header.ParseFromString(*first)) {
    if (header.format_version() != kFormatVersion) {
      return Refused(path.string(), ": it has format version ", header.format_version(),
                     ", and this deguv reads ", kFormatVersion);
    }
    contents.header = std::move(header);
    contents.header_end = kRecordHeaderBytes + std::ssize(*first);
  }
  for (int64_t offset = contents.header_end; offset < contents.size;) {
    const auto payload = ReadRecord(bytes.substr(offset));
    if (proto::Chunk chunk; payload && chunk.ParseFromString(*payload)) {
      const int64_t end = offset + kRecordHeaderBytes + std::ssize(*payload);
      contents.records.push_back({std::exchange(offset, end), end, std::move(chunk)});
    } else {
      ++offset;
      ++contents.unreadable;
    }
  }
  return contents;
}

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
