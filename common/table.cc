#include "common/table.h"

#include <fcntl.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status.h"

namespace deguv {
namespace {

constexpr int64_t kLargestTable = 1 << 30;
constexpr int64_t kLongestHeader = 1 << 14;

// A spreadsheet may have saved the file since.
std::vector<std::string> Cells(std::string_view line) {
  line = absl::StripPrefix(absl::StripSuffix(line, "\r"), "\xEF\xBB\xBF");
  if (line.empty()) return {};
  return absl::StrSplit(line, ',');
}

std::string Line(const std::vector<std::string>& columns, const Scalars& row) {
  const auto cell = [&](std::string* line, const std::string& column) {
    if (const auto found = row.find(column); found != row.end() && !std::isnan(found->second))
      absl::StrAppendFormat(line, "%.*g", column == "frames" ? 15 : 8, found->second);
  };
  return absl::StrJoin(columns, ",", cell) + "\n";
}

absl::Status Widen(const Path& path, const std::vector<std::string>& columns, const Scalars& row) {
  ASSIGN_OR_RETURN(const Table table, ReadTable(path));
  std::string text = absl::StrJoin(columns, ",") + "\n";
  for (const Scalars& earlier : table.rows) text += Line(columns, earlier);
  return WriteFileAtomically(path, text + Line(columns, row));
}

}  // namespace

absl::StatusOr<Table> ReadTable(const Path& path) {
  Table table;
  if (std::error_code unknown; !std::filesystem::exists(path, unknown)) return table;
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kLargestTable));
  std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  lines.pop_back();
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::vector<std::string> cells = Cells(lines[i]);
    if (i == 0) table.columns = cells;
    if (i == 0 || cells.empty()) continue;
    const std::string place = absl::StrCat(path.string(), ", line ", i + 1);
    if (cells.size() != table.columns.size())
      return Damaged(place, " has ", cells.size(), " cells for ", table.columns.size(), " columns");
    Scalars& row = table.rows.emplace_back();
    for (size_t j = 0; j < cells.size(); ++j) {
      double& value = row[table.columns[j]] = NAN;
      if (!cells[j].empty() && !absl::SimpleAtod(cells[j], &value))
        return Damaged(place, ": '", cells[j], "' is not a number");
    }
  }
  return table;
}

absl::Status AppendRow(const Path& path, const Scalars& row) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDWR | O_CREAT));
  ASSIGN_OR_RETURN(const std::string start, file.ReadAt(0, kLongestHeader));
  std::vector<std::string> columns = Cells(start.substr(0, start.find('\n')));
  const size_t known = columns.size();
  if (known == 0) columns.emplace_back("frames");
  for (const auto& [name, value] : row) {
    if (std::ranges::count(columns, name) == 0) columns.push_back(name);
  }
  return columns.size() > known ? Widen(path, columns, row) : file.Append(Line(columns, row));
}

}  // namespace deguv
