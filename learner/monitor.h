// Tells the user how training goes: the progress line, the curves and the metrics.
#pragma once

#include <deque>
#include <mutex>

#include "common/stop.h"
#include "learner/agent.h"
#include "learner/checkpoint.h"
#include "learner/curves.h"
#include "proto/learner.pb.h"

namespace deguv {

// RecordEvaluation may be called from any thread; the others only from one.
class Monitor {
 public:
  Monitor(Config config, const Path& run_dir, const Progress& start);

  // `lag` is the number of updates made since the weights that began the episode.
  void RecordEpisode(const Episode& episode, int64_t lag);
  void RecordEvaluation(const proto::Evaluation& evaluation);
  static void RecordWait(absl::Duration waited);

  // Does whichever reports are due; at the `end`, the last ones.
  absl::Status Report(const Progress& now, const Agent& agent, bool end = false);

 private:
  struct Played {
    double total, success, lag;
  };

  [[nodiscard]] Scalars Summarise(const Progress& now) const;
  [[nodiscard]] std::string ProgressLine(const Progress& now, const Scalars& summary) const;

  const Config config_;
  const Curves training_, evaluation_;
  std::mutex evaluation_mutex_;
  std::deque<Played> episodes_;   // The most recent.
  std::deque<Progress> history_;  // Likewise, for rates.
  Every metrics_due_, line_due_, row_due_;
};

}  // namespace deguv
