// The surroundings that a part needs in order to be timed.
#pragma once

#include "cli/config_flags.h"
#include "common/files.h"
#include "common/random.h"
#include "common/rpc.h"
#include "learner/service.h"
#include "policy/policy.h"

namespace deguv {

inline constexpr uint64_t kBenchRun = 1;

// Full-length episodes of uniform random actions.
absl::StatusOr<std::vector<Episode>> RandomEpisodes(const Experiment& experiment, int count);

// A real shard, bound to kBenchRun, in a folder that is removed with it. The folder is in the
// working directory, since the system's temporary one may not be a disk.
class BenchShard {
 public:
  BenchShard() = default;
  BenchShard(const BenchShard&) = delete;
  ~BenchShard();

  absl::Status Start(const Layout& layout, int64_t capacity, const std::stop_token& stop);
  [[nodiscard]] const std::string& address() const { return server_->address(); }
  [[nodiscard]] const std::vector<Peer>& peers() const { return peers_; }

 private:
  const Path folder_ = absl::StrCat(".deguv-bench-", UniqueId());
  std::unique_ptr<Server> server_;
  std::vector<Peer> peers_;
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
  Broadcast acting_, evaluation_;
  int64_t version_ = 0;
  std::unique_ptr<Server> server_;
};

}  // namespace deguv
