// published.csv has the papers' figures as printed, with one exception. DeGuV's Table I repeats
// SVEA's 365.97 for SGQN on TwoArmPegInHole, easy, where its mean and its Table II both imply 283.

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "report/figures.h"

namespace deguv {

std::vector<Figure> PublishedReturns(const std::string& task) {
  constexpr std::string_view kTable =
#include "report/published.csv.inc"
      ;
  const auto number = [](const std::string& text) {
    double value = 0;
    return absl::SimpleAtod(text, &value) ? value : NAN;
  };
  std::vector<Figure> figures;
  for (const std::string_view line : absl::StrSplit(kTable, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> cells = absl::StrSplit(line, ',');
    if (cells[1] != task) continue;
    figures.push_back({.task = task,
                       .measure = "return",
                       .method = cells[2],
                       .source = Figure::kPublished,
                       .mode = cells[3],
                       .value = number(cells[4]),
                       .spread = number(cells[5]),
                       .published_as = cells[2]});
  }
  return figures;
}

}  // namespace deguv
