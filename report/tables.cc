#include "report/tables.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/grouping.h"

namespace deguv {
namespace {

constexpr double kSignificant = 0.05;

struct Measure {
  std::string_view name, title;
  double scale;
  int decimals;
  bool major;
};

constexpr std::array<Measure, 8> kMeasures = {{
    {"return", "Return", 1, 1, true},
    {"retention", "Retention", 1, 3, true},
    {"iqm", "Interquartile mean return, with its 95% bootstrap interval", 1, 1, false},
    {"success", "Success, %", 100, 0, false},
    {"coverage", "Share of the picture that the mask keeps, %", 100, 0, false},
    {"robot", "Share of the robot that the mask keeps, %", 100, 0, false},
    {"gripper", "Share of the gripper that the mask keeps, %", 100, 0, false},
    {"objects", "Share of the objects that the mask keeps, %", 100, 0, false},
}};

TextTable::Cell CellOf(const Figure& figure, const Measure& measure) {
  const auto text = [&](double value) {
    return absl::StrFormat("%.*f", measure.decimals, value * measure.scale);
  };
  TextTable::Cell cell{text(figure.value)};
  if (!std::isnan(figure.spread)) cell.aside = "± " + text(figure.spread);
  if (figure.interval)
    cell.aside =
        absl::StrCat("[", text(figure.interval->low), ", ", text(figure.interval->high), "]");
  return cell;
}

TextTable Pivot(const std::vector<Figure>& figures, const Measure& measure) {
  TextTable table{
      figures.front().task, std::string(measure.title), measure.major, {"Method", "Runs"}};
  table.shared = figures.front().shared;
  std::map<std::string, double> best;
  for (const Figure& figure : figures) {
    if (std::ranges::count(table.header, figure.mode) == 0) table.header.push_back(figure.mode);
    if (figure.source == Figure::kFinished)
      best[figure.mode] = std::max(best[figure.mode], figure.value);
  }
  // A paper's row follows ours for the same method.
  for (const auto& kin : GroupBy(figures, &Figure::published_as)) {
    for (const auto& cells :
         GroupBy(kin, [](const Figure& f) { return std::pair(f.method, f.source); })) {
      const Figure& first = cells.front();
      constexpr std::array kAsides = {"", "unfinished", "published"};
      TextTable::Row& row = table.rows.emplace_back(
          std::vector<TextTable::Cell>(table.header.size()), first.source == Figure::kFinished);
      row.cells[0] = {first.method, kAsides[first.source]};
      if (first.source != Figure::kPublished) row.cells[1] = {absl::StrCat(first.runs.size())};
      for (const Figure& figure : cells) {
        TextTable::Cell& cell =
            row.cells[std::ranges::find(table.header, figure.mode) - table.header.begin()];
        cell = CellOf(figure, measure);
        cell.best = row.ours && measure.major && figure.value == best[figure.mode];
      }
    }
  }
  return table;
}

TextTable Tests(const std::vector<Comparison>& comparisons) {
  TextTable table{comparisons.front().task,
                  "Two-sided Welch tests of the return; bold is below 0.05",
                  false,
                  {"Methods", "Mode", "Difference", "t", "Degrees of freedom", "p"}};
  for (const auto& [task, mode, first, second, difference, test] : comparisons) {
    table.rows.push_back(
        {{{absl::StrCat(first, " against ", second)},
          {mode},
          {absl::StrFormat("%.1f", difference)},
          {absl::StrFormat("%.2f", test.t)},
          {absl::StrFormat("%.1f", test.degrees_of_freedom)},
          {.text = absl::StrFormat("%.3g", test.p), .best = test.p < kSignificant}}});
  }
  return table;
}

}  // namespace

std::vector<TextTable> MakeTables(const std::vector<Figure>& figures,
                                  const std::vector<Comparison>& comparisons) {
  std::vector<TextTable> tables;
  for (const std::vector<Figure>& of_task : GroupBy(figures, &Figure::task)) {
    for (const Measure& measure : kMeasures) {
      std::vector<Figure> wanted = of_task;
      std::erase_if(wanted, [&](const Figure& figure) { return figure.measure != measure.name; });
      if (!wanted.empty()) tables.push_back(Pivot(wanted, measure));
    }
  }
  for (const auto& of_task : GroupBy(comparisons, &Comparison::task))
    tables.push_back(Tests(of_task));
  return tables;
}

}  // namespace deguv
