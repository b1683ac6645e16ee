#include "report/formats.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace deguv {
namespace {

std::string CsvCell(double value) {
  return std::isnan(value) ? "" : absl::StrFormat("%.10g", value);
}

// Spreadsheets take a cell that begins with one of these for a formula, even within quotes.
std::string CsvCell(std::string_view text) {
  const bool risky = text.find_first_of("=+-@\t\r\n ") == 0;
  return absl::StrCat("\"", risky ? "'" : "", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

std::string CsvRow(const auto&... cells) { return absl::StrJoin({CsvCell(cells)...}, ",") + "\n"; }

std::string EscapeLatex(std::string_view text) {
  return absl::StrReplaceAll(text, {{"\\", "\\textbackslash{}"},
                                    {"{", "\\{"},
                                    {"}", "\\}"},
                                    {"$", "\\$"},
                                    {"&", "\\&"},
                                    {"#", "\\#"},
                                    {"%", "\\%"},
                                    {"_", "\\_"},
                                    {"^", "\\textasciicircum{}"},
                                    {"~", "\\textasciitilde{}"},
                                    {"<", "\\textless{}"},
                                    {">", "\\textgreater{}"},
                                    {"|", "\\textbar{}"},
                                    {"[", "{[}"},
                                    {"]", "{]}"},
                                    {"\n", " "},
                                    {"\r", " "},
                                    {"±", "$\\pm$"}});
}

void AppendLatexCell(std::string* line, const TextTable::Cell& cell) {
  absl::StrAppend(line, cell.best ? "\\textbf{" : "{", EscapeLatex(cell.text), "}");
  if (!cell.aside.empty()) absl::StrAppend(line, " {\\scriptsize ", EscapeLatex(cell.aside), "}");
}

}  // namespace

std::string FiguresCsv(const std::vector<Figure>& figures) {
  constexpr std::array kSources = {"finished", "unfinished", "published"};
  std::string csv = "task,measure,method,source,mode,value,spread,low,high,runs\n";
  for (const Figure& f : figures) {
    const Interval interval = f.interval.value_or(Interval{NAN, NAN});
    csv += CsvRow(f.task, f.measure, f.method + f.shared, kSources[f.source], f.mode, f.value,
                  f.spread, interval.low, interval.high,
                  f.runs.empty() ? NAN : static_cast<double>(f.runs.size()));
  }
  return csv;
}

std::string RunsCsv(const std::vector<Run>& runs) {
  std::string csv = "run,task,method,seed,mode,measure,value\n";
  for (const Run& run : runs) {
    for (const auto& [mode, measures] : run.scores.value_or(Scores())) {
      for (const auto& [measure, value] : measures)
        csv += CsvRow(run.folder.filename().string(), run.task, run.method() + run.shared,
                      run.config.seed, mode, measure, value);
    }
  }
  return csv;
}

std::string ComparisonsCsv(const std::vector<Comparison>& comparisons) {
  std::string csv = "task,mode,first,second,difference,t,degrees_of_freedom,p\n";
  for (const auto& [task, mode, first, second, difference, test] : comparisons)
    csv += CsvRow(task, mode, first, second, difference, test.t, test.degrees_of_freedom, test.p);
  return csv;
}

std::string Latex(const std::vector<TextTable>& tables) {
  std::string latex = "% From deguv report. It needs \\usepackage{booktabs}.\n";
  for (const TextTable& table : tables) {
    const auto heading = [](std::string* line, const std::string& text) {
      *line += EscapeLatex(text);
    };
    absl::StrAppend(&latex, "\n\\begin{table}\n\\centering\n\\caption{",
                    EscapeLatex(absl::StrCat(table.task, table.shared, ": ", table.title)),
                    "}\n\\begin{tabular}{l", std::string(table.header.size() - 1, 'r'),
                    "}\n\\toprule\n", absl::StrJoin(table.header, " & ", heading),
                    " \\\\\n\\midrule\n");
    for (const TextTable::Row& row : table.rows)
      absl::StrAppend(&latex, absl::StrJoin(row.cells, " & ", AppendLatexCell), " \\\\\n");
    latex += "\\bottomrule\n\\end{tabular}\n\\end{table}\n";
  }
  return latex;
}

std::string EscapeHtml(std::string_view text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

}  // namespace deguv
