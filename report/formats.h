// The report for other programs. In each format, what users named stays text.
#pragma once

#include "report/tables.h"

namespace deguv {

// A row for each figure, for each score of each finished run, and for each comparison.
std::string FiguresCsv(const std::vector<Figure>& figures);
std::string RunsCsv(const std::vector<Run>& runs);
std::string ComparisonsCsv(const std::vector<Comparison>& comparisons);

// Tables for a document that uses the package booktabs.
std::string Latex(const std::vector<TextTable>& tables);

std::string EscapeHtml(std::string_view text);

}  // namespace deguv
