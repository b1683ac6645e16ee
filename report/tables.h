// The figures laid out as tables of text.
#pragma once

#include "report/figures.h"

namespace deguv {

struct TextTable {
  struct Cell {
    std::string text, aside;
    bool best = false;
  };
  struct Row {
    std::vector<Cell> cells;
    bool ours = true;  // From finished runs.
  };

  std::string task, title;
  bool major;  // Whether to show it unasked.
  std::vector<std::string> header;
  std::vector<Row> rows;
  std::string shared;  // See Run.
};

// One for each task and measure, with a row for each method and a column for each mode; and one of
// each task's comparisons.
std::vector<TextTable> MakeTables(const std::vector<Figure>& figures,
                                  const std::vector<Comparison>& comparisons);

}  // namespace deguv
