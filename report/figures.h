// Every number that a report gives. Its tables are views of these.
#pragma once

#include <cmath>

#include "report/runs.h"
#include "report/statistics.h"

namespace deguv {

struct Figure {
  enum Source : uint8_t { kFinished, kUnfinished, kPublished };

  std::string task;     // Or several of one suite.
  std::string measure;  // One of Scores', or retention, or iqm.
  std::string method;
  Source source;
  std::string mode;  // Retention also has "mean".
  double value;
  double spread = NAN;  // The standard error over runs, or what the paper prints.
  std::optional<Interval> interval;
  std::vector<double> runs;  // Each one's value.
  std::string shared;        // See Run.
  std::string published_as;  // The method of the paper's that corresponds, if it has one.
};

struct Comparison {
  std::string task, mode, first, second;
  double difference;
  WelchTest test;
};

// Each task's, and then each suite's over its tasks, for the methods that have them all. A run that
// has not finished gives its latest validation scores, and is not pooled with those that have.
std::vector<Figure> MakeFigures(const std::vector<Run>& runs);

// Of the returns of every two methods on a task.
std::vector<Comparison> Compare(const std::vector<Figure>& figures);

// The returns that the DeGuV and MaDi papers give for the task.
std::vector<Figure> PublishedReturns(const std::string& task);

}  // namespace deguv
