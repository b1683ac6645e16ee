// `deguv report`: compares runs, as a page with CSV and LaTeX beside it.

#include "absl/strings/match.h"
#include "cli/commands.h"
#include "report/formats.h"
#include "report/page.h"

namespace deguv {
namespace {

constexpr int64_t kLargestReport = 1 << 30;

class Report final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Several("RUN", paths_, "Run directories, or folders of them");
    flags.Text("--out", out_, "The page; the other files take its name");
  }

  absl::StatusOr<Output> Run(const std::stop_token& /*stop*/) override {
    if (!absl::EndsWithIgnoreCase(out_, ".html")) return Invalid("--out must end in .html");
    ASSIGN_OR_RETURN(const auto runs, ReadRuns(paths_));
    const std::vector<Figure> figures = MakeFigures(runs);
    const std::vector<Comparison> comparisons = Compare(figures);
    const std::vector<TextTable> tables = MakeTables(figures, comparisons);
    ASSIGN_OR_RETURN(const std::string page, Page(runs, tables));

    const std::string stem = Path(out_).replace_extension();
    const Settings beside = {{stem + ".csv", FiguresCsv(figures)},
                             {stem + "-runs.csv", RunsCsv(runs)},
                             {stem + "-welch.csv", ComparisonsCsv(comparisons)},
                             {stem + ".tex", Latex(tables)}};
    // The user did not name these, so they replace only an earlier report's.
    for (const auto& [path, text] : beside) {
      const auto present = ReadFile(path, kLargestReport);
      if (present.ok() && !present->starts_with(text.substr(0, text.find('\n'))))
        return Refused(path, " is not from a report, and would be replaced; choose another --out");
    }
    RETURN_IF_ERROR(MakeFolder(std::filesystem::absolute(out_).parent_path()));
    RETURN_IF_ERROR(WriteFileAtomically(out_, page));
    Output output{{{"runs", runs.size()}, {"files", {out_}}}, out_ + "\n"};
    for (const auto& [path, text] : beside) {
      RETURN_IF_ERROR(WriteFileAtomically(path, text));
      output.json["files"].push_back(path);
      absl::StrAppend(&output.text, path, "\n");
    }
    return output;
  }

 private:
  std::vector<std::string> paths_;
  std::string out_ = "report.html";
};

}  // namespace

CommandEntry ReportCommand() {
  return {"report", "Compare runs with each other and with the papers, as HTML, CSV and LaTeX",
          "deguv report runs/quick-lift --out lift.html", std::make_unique<Report>()};
}

}  // namespace deguv
