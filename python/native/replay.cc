// A shard's file, an episode at a time. Nothing is written, so the run may be in progress.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "common/status.h"
#include "python/native/binding.h"
#include "replay/chunk.h"
#include "replay/segments.h"

namespace deguv {
namespace {

class Segment {
 public:
  explicit Segment(const std::string& path) : path_(path), contents_(OrRaise(ReadSegment(path))) {}

  // Its shard's other files have the same, so one whose header is damaged can borrow theirs.
  [[nodiscard]] std::optional<Layout> layout() const {
    if (!contents_.header) return std::nullopt;
    return FromProto(contents_.header->binding().layout());
  }
  [[nodiscard]] size_t size() const { return contents_.records.size(); }
  [[nodiscard]] int64_t damaged_bytes() const {
    return contents_.unreadable - (contents_.size - contents_.end());
  }

  [[nodiscard]] nb::dict Read(size_t index, const Layout& layout) const {
    const proto::Chunk& chunk = contents_.records.at(index).chunk;
    Episode episode = OrRaise(Within(path_, DecodeChunk(chunk, layout)));
    const size_t count = episode.transitions();
    const size_t side = layout.image_size;
    nb::dict fields;
    fields["colour"] = ToArray(std::move(episode.colour), {count + 1, 3, side, side})
                           .attr("transpose")(0, 2, 3, 1);
    fields["depth"] = ToArray(std::move(episode.depth), {count + 1, side, side});
    fields["states"] =
        ToArray(std::move(episode.states), {count + 1, static_cast<size_t>(layout.state_size)});
    fields["actions"] =
        ToArray(std::move(episode.actions), {count, static_cast<size_t>(layout.action_size)});
    fields["rewards"] = ToArray(std::move(episode.rewards), {count});
    fields["frames"] = episode.frames;
    fields["terminal"] = episode.terminal;
    fields["success"] = episode.success;
    fields["policy_version"] = chunk.policy_version();
    return fields;
  }

 private:
  std::string path_;
  SegmentContents contents_;
};

}  // namespace

void BindReplay(nb::module_& module) {
  const nb::class_<Layout> layout(module, "Layout");
  nb::class_<Segment>(module, "Segment")
      .def(nb::init<const std::string&>())
      .def("__len__", &Segment::size)
      .def("layout", &Segment::layout)
      .def("damaged_bytes", &Segment::damaged_bytes)
      .def("read", &Segment::Read);
}

}  // namespace deguv
