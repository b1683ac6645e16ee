// Tells the user how training goes: the progress line, the curves and the metrics.
#pragma once

#include <deque>

#include "common/stop.h"
#include "learner/agent.h"
#include "learner/checkpoint.h"
#include "learner/curves.h"
#include "proto/learner.pb.h"
#include "proto/replay.pb.h"

namespace deguv {

// RecordEvaluation may be called from any thread, one at a time; the others only from one.
class Monitor {
 public:
  Monitor(Config config, const Path& run_dir, const Progress& start);

  // `updates` is how many have been made by its arrival.
  void RecordEpisode(const proto::ChunkSummary& episode, int64_t updates);
  void RecordEvaluation(const proto::Evaluation& evaluation);
  // NaN before the first episode.
  [[nodiscard]] double policy_lag() const { return Mean(&Played::lag); }

  // Call about once a second. Does whichever reports are due; at the `end`, the last ones.
  void Report(const Progress& now, const Agent& agent, bool end = false);

 private:
  struct Played {
    double total, success, lag;
  };

  [[nodiscard]] double Mean(double Played::* field) const;
  [[nodiscard]] Scalars Summarise(const Progress& now) const;
  [[nodiscard]] std::string ProgressLine(const Progress& now, const Scalars& summary) const;

  const Config config_;
  const Path thumbnails_;
  const Curves training_, evaluation_;

  std::deque<Played> episodes_;   // The most recent.
  std::deque<Progress> history_;  // Likewise, for rates.
  Every line_due_, row_due_;
  bool rows_fail_ = false;
};

}  // namespace deguv
