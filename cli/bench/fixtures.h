// The surroundings that a part needs in order to be timed.
#pragma once

#include "cli/config_flags.h"
#include "common/files.h"
#include "common/random.h"
#include "common/rpc.h"
#include "learner/pacer.h"
#include "learner/service.h"
#include "policy/policy.h"
#include "replay/reader.h"

namespace deguv {

inline constexpr uint64_t kBenchRun = 1;

// Full-length episodes of uniform random actions.
absl::StatusOr<std::vector<Episode>> RandomEpisodes(const Experiment& experiment, int count);

// Real shards for kBenchRun, in a folder that is removed with them. The folder is in the working
// directory, since the system's temporary one may not be a disk.
class BenchShards {
 public:
  BenchShards() = default;
  BenchShards(const BenchShards&) = delete;
  ~BenchShards();

  absl::Status Start(const Experiment& experiment, int count, int64_t capacity,
                     const std::stop_token& stop);
  [[nodiscard]] const std::vector<Peer>& peers() const { return peers_; }
  // What a learner would read them with.
  [[nodiscard]] const ReaderOptions& options() const { return options_; }

  // Reads all that they hold, as a resuming learner does. Returns how many transitions that is,
  // and the shards' lifetime totals.
  [[nodiscard]] absl::StatusOr<std::pair<int64_t, Totals>> ReadAll(
      const std::stop_token& stop) const;

 private:
  const Path folder_ = absl::StrCat(".deguv-bench-", UniqueId());
  std::vector<std::unique_ptr<Server>> servers_;
  std::vector<Peer> peers_;
  ReaderOptions options_{};
};

// The learner's real service, with an untrained policy and credit that never runs out.
class BenchLearner {
 public:
  explicit BenchLearner(const Experiment& experiment);

  absl::Status Start(const std::string& shard);
  [[nodiscard]] const std::string& address() const { return server_->address(); }
  // Serialises the weights as a new version, and returns their size in bytes.
  size_t Publish();

 private:
  const Config config_;
  const Policy policy_;
  Pacer pacer_;
  Roster roster_;
  Broadcast acting_;
  int64_t version_ = 0;
  std::unique_ptr<Server> server_;
};

}  // namespace deguv
