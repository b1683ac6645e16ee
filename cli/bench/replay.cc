// `deguv bench replay`: rendered episodes to the shards and back, over loopback. Inserting
// includes compression, checking and the sync to disk; drawing includes decompression.

#include "absl/strings/str_format.h"
#include "cli/bench/fixtures.h"
#include "cli/bench/stopwatch.h"
#include "cli/commands.h"
#include "replay/chunk.h"
#include "replay/writer.h"

namespace deguv {
namespace {

constexpr int kEpisodes = 4;
constexpr int kRepeats = 8;  // Of those, between flushes.

class BenchReplay final : public Command {
 public:
  void Declare(Flags& flags) override {
    config_flags_.Declare(flags, {"task", "preset", "seed"});
    flags.Text("--save-episodes", saved_,
               "Also write the episodes to this safetensors file, for a peer to use");
    flags.Number("--shards", shards_, 1, 256, "How many; by default one");
    stopwatch_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Experiment experiment,
                     config_flags_.Resolve({{"preset", "paper"}, {"replay_capacity", "5e4"}}));
    const Layout layout = experiment.task->LayoutFor(experiment.config);
    const int64_t capacity = experiment.config.replay_capacity;
    ASSIGN_OR_RETURN(auto episodes, RandomEpisodes(experiment, kEpisodes));
    if (!saved_.empty()) RETURN_IF_ERROR(Save(episodes, layout));
    BenchShards shards;
    RETURN_IF_ERROR(shards.Start(experiment, shards_, capacity, stop));

    absl::Status status;
    ReplayWriter writer(kBenchRun, UniqueId(), shards.peers());
    const auto inserted = stopwatch_.Measure(
        [&] {
          int64_t transitions = 0;
          for (int i = 0; i < kEpisodes * kRepeats; ++i) {
            writer.Write(EncodeChunk(episodes[i % kEpisodes], layout));
            transitions += episodes[i % kEpisodes].transitions();
          }
          status.Update(writer.Flush(absl::Minutes(1), stop));
          return transitions;
        },
        stop);
    Totals lifetime;
    const auto drawn = stopwatch_.Measure(
        [&] {
          const auto read = shards.ReadAll(stop);
          status.Update(read.status());
          if (read.ok()) lifetime = read->second;
          return read.ok() ? read->first : 0;
        },
        stop);
    RETURN_IF_ERROR(status);
    const double bytes = static_cast<double>(lifetime.bytes) / lifetime.transitions;
    return Output{
        {{"task", experiment.config.task},
         {"image_size", layout.image_size},
         {"capacity", capacity},
         {"shards", shards_},
         {"insert_transitions_per_second", inserted.rate()},
         {"sample_transitions_per_second", drawn.rate()},
         {"bytes_per_transition", bytes}},
        absl::StrFormat(
            "%s, %dx%d, %d shard(s): %.0f transitions/s inserted, %.0f drawn, %.0f bytes each\n",
            experiment.config.task, layout.image_size, layout.image_size, shards_, inserted.rate(),
            drawn.rate(), bytes)};
  }

 private:
  absl::Status Save(std::vector<Episode>& episodes, const Layout& layout) const {
    TensorFile file;
    const int size = layout.image_size;
    for (size_t i = 0; i < episodes.size(); ++i) {
      Episode& episode = episodes[i];
      const int count = episode.transitions();
      file.tensors[absl::StrCat(i, "/colour")] =
          at::from_blob(episode.colour.data(), {count + 1, 3, size, size}, at::kByte);
      file.tensors[absl::StrCat(i, "/depth")] =
          at::from_blob(episode.depth.data(), {count + 1, size, size}, at::kShort);
      file.tensors[absl::StrCat(i, "/actions")] =
          at::from_blob(episode.actions.data(), {count, layout.action_size});
      file.tensors[absl::StrCat(i, "/rewards")] = at::from_blob(episode.rewards.data(), {count});
    }
    return WriteFileAtomically(saved_, Serialise(file));
  }

  ConfigFlags config_flags_;
  Stopwatch stopwatch_;
  std::string saved_;
  int shards_ = 1;
};

}  // namespace

CommandEntry BenchReplayCommand() {
  return {"bench replay",
          "Transitions per second into and out of a shard; by default with the paper preset",
          "deguv bench replay --set replay_capacity=5e5", std::make_unique<BenchReplay>()};
}

}  // namespace deguv
