#include "report/figures.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "common/retention.h"
#include "report/grouping.h"

namespace deguv {
namespace {

using Figures = std::vector<Figure>;

auto RowOf(const Figure& figure) { return std::tuple(figure.task, figure.method, figure.source); }
auto CellOf(const Figure& figure) {
  return std::tuple(figure.measure, figure.method, figure.source, figure.mode);
}

Scores LatestValidation(const Run& run) {
  Scores scores;
  const Scalars* latest = nullptr;
  for (const Scalars& row : run.validation.rows) {
    if (row.contains("frames") && (latest == nullptr || row.at("frames") >= latest->at("frames")))
      latest = &row;
  }
  if (latest == nullptr) return scores;
  for (const auto& [column, value] : *latest) {
    const size_t split = column.rfind('_');
    if (split != std::string::npos && !std::isnan(value))
      scores[column.substr(0, split)][column.substr(split + 1)] = value;
  }
  return scores;
}

// One for each of the run's scores.
void AppendScores(const Run& run, Figures& figures) {
  const Config& config = run.config;
  const bool varied =
      config.strong_augmentation == "conv" || config.strong_augmentation == "splice";
  Scores scores = run.scores.value_or(LatestValidation(run));
  for (const std::string& mode : run.modes) {
    for (const auto& [measure, value] : scores[mode]) {
      figures.push_back(
          {.task = run.task,
           .measure = measure,
           .method = run.method(),
           .source = run.scores ? Figure::kFinished : Figure::kUnfinished,
           .mode = mode,
           .value = value,
           .shared = run.shared,
           .published_as = config.algorithm +
                           (varied ? " strong_augmentation=" + config.strong_augmentation : "")});
    }
  }
}

// The first of them, with the mean of all.
Figure Pool(const Figures& alike) {
  Figure pooled = alike.front();
  pooled.runs.clear();
  for (const Figure& figure : alike) pooled.runs.push_back(figure.value);
  pooled.value = Mean(pooled.runs);
  pooled.spread = StandardError(pooled.runs);
  return pooled;
}

// From one method's means on one task.
void AppendRetention(const Figures& row, Figures& figures) {
  Figures returns;
  std::map<std::string, double> by_mode;
  std::optional<double> success;
  for (const Figure& figure : row) {
    if (figure.measure == "success" && figure.mode == "train") success = figure.value;
    if (figure.measure == "return") by_mode[figure.mode] = returns.emplace_back(figure).value;
  }
  const std::optional<double> mean = Retention(by_mode, success);
  if (!mean) return;
  const auto append = [&](const std::string& mode, double value) {
    Figure& figure = figures.emplace_back(returns.front());
    std::tie(figure.measure, figure.mode, figure.value, figure.spread) =
        std::tuple("retention", mode, value, NAN);
  };
  for (const Figure& figure : returns) {
    if (figure.mode != "train") append(figure.mode, figure.value / by_mode.at("train"));
  }
  append("mean", *mean);
}

// Means over a suite's tasks, and interquartile means over all their runs.
void AppendSuite(const Figures& of_tasks, Figures& figures) {
  const size_t tasks = GroupBy(of_tasks, &Figure::task).size();
  const std::string title =
      tasks == 1 ? of_tasks.front().task
                 : absl::StrCat(SuiteOf(of_tasks.front().task), ", ", tasks, " tasks");
  for (const Figures& cell : GroupBy(of_tasks, CellOf)) {
    if (cell.size() < tasks || cell.front().source == Figure::kUnfinished) continue;
    Figure mean = Pool(cell);
    mean.task = title;
    mean.runs.clear();
    std::vector<std::vector<double>> by_task;
    double variance = 0;  // The tasks' runs are independent.
    for (const Figure& figure : cell) {
      std::ranges::copy(by_task.emplace_back(figure.runs), std::back_inserter(mean.runs));
      variance += figure.spread * figure.spread;
    }
    mean.spread = mean.source == Figure::kPublished ? NAN : std::sqrt(variance) / tasks;
    if (tasks > 1) figures.push_back(mean);
    if (mean.measure != "return" || mean.source == Figure::kPublished) continue;
    Figure& middle = figures.emplace_back(mean);
    std::tie(middle.measure, middle.value, middle.spread) =
        std::tuple("iqm", InterquartileMean(mean.runs), NAN);
    if (std::ranges::all_of(by_task, [](const auto& runs) { return runs.size() > 1; }))
      middle.interval = BootstrapInterquartileMean(by_task);
  }
}

}  // namespace

Figures MakeFigures(const std::vector<Run>& runs) {
  Figures scores;
  for (const Run& run : runs) AppendScores(run, scores);
  Figures figures;
  for (const Figures& of_task : GroupBy(scores, &Figure::task)) {
    for (const Figures& cell : GroupBy(of_task, CellOf)) figures.push_back(Pool(cell));
    std::ranges::move(PublishedReturns(of_task.front().task), std::back_inserter(figures));
  }
  for (const Figures& row : GroupBy(figures, RowOf)) AppendRetention(row, figures);
  for (const Figures& suite : GroupBy(figures, [](const Figure& f) { return SuiteOf(f.task); }))
    AppendSuite(suite, figures);
  return figures;
}

std::vector<Comparison> Compare(const Figures& figures) {
  Figures returns = figures;
  // A suite's figure holds several tasks' runs, which are no sample of one quantity.
  std::erase_if(returns, [](const Figure& figure) {
    return figure.measure != "return" || figure.source != Figure::kFinished ||
           figure.task.ends_with(" tasks");
  });
  std::vector<Comparison> comparisons;
  for (const Figures& column :
       GroupBy(returns, [](const Figure& f) { return std::pair(f.task, f.mode); })) {
    for (auto a = column.begin(); a != column.end(); ++a) {
      for (auto b = a + 1; b != column.end(); ++b) {
        if (const auto test = Welch(a->runs, b->runs))
          comparisons.push_back(
              {a->task, a->mode, a->method, b->method, a->value - b->value, *test});
      }
    }
  }
  return comparisons;
}

}  // namespace deguv
