#include "report/page.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/status.h"
#include "common/text.h"
#include "report/chart.h"
#include "report/formats.h"
#include "report/grouping.h"

namespace deguv {
namespace {

using Runs = std::vector<const Run*>;

constexpr size_t kMostThumbnails = 8;
constexpr int64_t kLargestPicture = 16 << 20;

constexpr const char* kStyle =
#include "report/page.css.inc"
    ;

constexpr const char* kOpening = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>deguv report</title>
)";

constexpr const char* kNotes = R"(<h2>How to read this</h2><ul>
<li>A method is an algorithm, a preset and any further settings. Only runs of one method are pooled.
<li>Figures are means over runs, ± their standard error. Bold marks the best of the finished methods.
<li>Unfinished runs give their latest validation scores, and take no part in tests or in means over tasks.
<li>Retention is a mode's mean return over that of train, averaged over tasks and then over modes.
A method that succeeds in under a tenth of train's episodes has none.
<li>Curves are of the validation appearances, with a band of one standard error.
<li>A mask keeps a pixel where it exceeds a tenth of its largest value in that picture.
<li>Published rows are from the DeGuV paper's Table I (± a standard deviation) and the MaDi paper's Tables 2 and 5 to 9 (± a standard error).
They compare only with runs on those papers' protocols and pictures.
Table I prints SVEA's figure for SGQN on TwoArmPegInHole, easy; here it is the 283 that the paper's means imply.
</ul>
)";

std::string Element(std::string_view tag, std::string_view text) {
  return absl::StrCat("<", tag, ">", EscapeHtml(text), "</", tag, ">");
}

std::string Fold(std::string_view title, bool open, std::string_view html) {
  return absl::StrCat(open ? "<details open>" : "<details>", Element("summary", title), html,
                      "</details>\n");
}

std::string TableHtml(const TextTable& table) {
  std::string html = "<div class=wide><table><tr>";
  for (const std::string& heading : table.header) html += Element("th", heading);
  for (const TextTable::Row& row : table.rows) {
    html += row.ours ? "\n<tr>" : "\n<tr class=other>";
    for (const auto& [text, aside, best] : row.cells)
      absl::StrAppend(&html, "<td>", best ? Element("b", text) : EscapeHtml(text),
                      aside.empty() ? "" : " " + Element("small", aside));
  }
  return Fold(table.title, table.major, html + "</table></div>");
}

std::string CurvesHtml(const std::vector<Runs>& methods, bool by_minutes) {
  std::string html = "<p class=legend>";
  for (size_t i = 0; i < methods.size(); ++i) {
    absl::StrAppend(&html, "<span class='c", i % kColours, i < kColours ? "" : " dashed", "'>",
                    EscapeHtml(methods[i].front()->method()), "</span> ");
  }
  html += "<div class=charts>";
  const auto add = [&](const std::string& title, Table Run::* table, const std::string& column) {
    std::vector<std::vector<CurvePoint>> curves;
    bool any = false;
    for (const Runs& runs : methods)
      any |= !curves.emplace_back(MeanCurve(runs, table, column)).empty();
    if (any) html += Chart(title, curves, by_minutes);
  };
  for (const std::string& mode : methods.front().front()->modes)
    add("Return in " + mode, &Run::validation, mode + "_return");
  add("Return of training episodes", &Run::training, "episode_return");
  return Fold(by_minutes ? "Learning curves against wall time" : "Learning curves against frames",
              !by_minutes, html + "</div>");
}

absl::StatusOr<std::string> Picture(const Path& path, const char* kind,
                                    const std::string& caption) {
  ASSIGN_OR_RETURN(const std::string png, ReadFile(path, kLargestPicture));
  return absl::StrCat("<figure class=", kind, "><img alt=Masks src='data:image/png;base64,",
                      absl::Base64Escape(png), "'>", Element("figcaption", caption), "</figure>");
}

absl::StatusOr<std::string> MasksHtml(const Run& run) {
  if (run.config.masker == "none") return "";
  std::string html;
  if (run.scores && exists(run.folder / "masks.png")) {
    ASSIGN_OR_RETURN(html, Picture(run.folder / "masks.png", "final",
                                   "At the end: colour, depth, mask and masked colour. Rows: " +
                                       absl::StrJoin(run.modes, ", ")));
  }
  const auto paths = FindFiles(run.folder / "masks", std::array<std::string_view, 1>{".png"})
                         .value_or(std::vector<Path>());
  const size_t shown = std::min(paths.size(), kMostThumbnails);
  if (shown > 0)
    html +=
        "<p>Over training: colour and mask, with a row for each validation mode.<div class=strip>";
  for (size_t i = 0; i < shown; ++i) {
    const Path& path = paths[shown == 1 ? 0 : i * (paths.size() - 1) / (shown - 1)];
    ASSIGN_OR_RETURN(const std::string picture,
                     Picture(path, "moment", path.stem().string() + " frames"));
    html += picture;
  }
  if (shown > 0) html += "</div>";
  return html.empty() ? ""
                      : Fold(absl::StrCat("Masks of ", run.method(), ", seed ", run.config.seed),
                             true, html);
}

TextTable RunsTable(const std::vector<Run>& runs) {
  TextTable table{.title = "Every run",
                  .major = false,
                  .header = {"Run", "Task", "Method", "Seed", "Frames", "Training time"}};
  for (const Run& run : runs) {
    Scalars last = run.training.rows.empty() ? Scalars() : run.training.rows.back();
    table.rows.push_back({{{run.folder.filename(), run.scores ? "" : "unfinished"},
                           {run.task},
                           {run.method()},
                           {absl::StrCat(run.config.seed)},
                           {absl::StrFormat("%.0f", last["frames"])},
                           {FormatDuration(last["seconds"])}},
                          run.scores.has_value()});
  }
  return table;
}

}  // namespace

absl::StatusOr<std::string> Page(const std::vector<Run>& runs,
                                 const std::vector<TextTable>& tables) {
  std::map<std::string, std::string> tables_by_task;
  for (const TextTable& table : tables) tables_by_task[table.task] += TableHtml(table);
  Runs all;
  for (const Run& run : runs) all.push_back(&run);

  std::string tasks;
  for (const Runs& of_task : GroupBy(all, &Run::task)) {
    const std::string& task = of_task.front()->task;
    const std::string& shared = of_task.front()->shared;
    const std::vector<Runs> methods = GroupBy(of_task, &Run::method);
    absl::StrAppend(&tasks, Element("h2", task),
                    shared.empty() ? "" : Element("p", "Every run has" + shared + "."),
                    tables_by_task[task], CurvesHtml(methods, false), CurvesHtml(methods, true));
    tables_by_task.erase(task);
    for (const Runs& of_method : methods) {
      ASSIGN_OR_RETURN(const std::string masks, MasksHtml(*of_method.front()));
      tasks += masks;
    }
  }
  std::string page = absl::StrCat(kOpening, "<style>", kStyle, "</style>\n<h1>deguv report</h1>",
                                  TableHtml(RunsTable(runs)));
  for (const auto& [suite, html] : tables_by_task)
    absl::StrAppend(&page, Element("h2", suite), html);
  return absl::StrCat(page, tasks, kNotes);
}

}  // namespace deguv
