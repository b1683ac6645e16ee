#include "sweep/grid.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/config_keys.h"
#include "common/yaml.h"
#include "report/runs.h"

namespace deguv {
namespace {

constexpr int64_t kLargestFile = 1 << 20;
constexpr size_t kMostRuns = 5000;
constexpr size_t kLongestDetail = 64;

using Grid = std::vector<Settings>;

// Each point of `grid`, followed by each of `axis`.
Grid Cross(const Grid& grid, const Grid& axis, const Field& blamed) {
  Grid crossed;
  if (grid.size() * axis.size() > kMostRuns)
    blamed.Fail("the grid has more than ", kMostRuns, " runs");
  if (axis.empty()) blamed.Fail("the list is empty");
  for (size_t i = 0; i < grid.size() * axis.size() && !blamed.failed(); ++i) {
    std::ranges::copy(axis[i % axis.size()],
                      std::back_inserter(crossed.emplace_back(grid[i / axis.size()])));
  }
  return crossed;
}

Grid ReadAxis(const ConfigKey& key, const Field& field) {
  const bool takes_list = std::holds_alternative<std::vector<int> Config::*>(key.member);
  std::vector<Field> values = field.Items();
  if (!field.is_list() || (takes_list && (values.empty() || !values.front().is_list())))
    values = std::vector{field};
  Grid axis;
  for (const Field& value : values) {
    std::string text = value.is_list() && takes_list ? "" : value.Text("");
    for (const Field& item : value.is_list() ? value.Items() : std::vector<Field>())
      absl::StrAppend(&text, item.Text(), " ");
    Config scratch;
    value.Check(key.Set(scratch, text));
    axis.push_back({{key.name, key.Text(scratch)}});
  }
  return axis;
}

Grid ReadMap(const Field& map, bool outermost) {
  Grid grid(1);
  std::optional<Field> variants;
  std::set<std::string> seen;
  for (const auto& [name, value] : map.Entries()) {
    const bool lists_variants = outermost && absl::EqualsIgnoreCase(name.Text(), "variants");
    const auto key = FindConfigKey(name.Text());
    if (!lists_variants) name.Check(key.status());
    if (!seen.insert(key.ok() ? (*key)->name : "variants").second)
      name.Fail(name.Text(), " is given twice");
    if (map.failed()) return {};
    if (lists_variants) {
      variants.emplace(value);
    } else {
      grid = Cross(grid, ReadAxis(**key, value), value);
    }
  }
  if (!variants) return grid;
  Grid axis;
  for (const Field& variant : variants->Items()) {
    if (axis.size() <= kMostRuns)
      std::ranges::move(ReadMap(variant, /*outermost=*/false), std::back_inserter(axis));
  }
  return Cross(grid, axis, *variants);
}

// Budgets and the like are left out unless the grid varies them, so that raising one resumes a run.
std::string DetailOf(const PlannedRun& run, const std::set<std::string>& varied) {
  Settings named;
  for (const auto& setting : Departures(run.experiment)) {
    if (!(*FindConfigKey(setting.first))->may_change) named.push_back(setting);
  }
  for (const std::string& name : varied)
    named.emplace_back(name, (*FindConfigKey(name))->Text(run.experiment.config));
  std::string exact;
  for (const auto& [key, value] : named) absl::StrAppend(&exact, "-", key, "=", value);
  std::string plain = exact;
  std::erase_if(plain,
                [](char c) { return !absl::ascii_isalnum(c) && !absl::StrContains("-_=.", c); });
  if (plain == exact && plain.size() <= kLongestDetail) return plain;
  return absl::StrFormat("%s-%08x", plain.substr(0, kLongestDetail), Checksum(exact));
}

std::set<std::string> VariedBudgets(const Grid& grid) {
  std::map<Settings::value_type, size_t> runs_with;
  for (const Settings& settings : grid) {
    std::map<std::string, std::string> last;
    for (const auto& setting : settings) last[setting.first] = setting.second;
    for (const auto& setting : last) ++runs_with[setting];
  }
  std::set<std::string> varied;
  for (const auto& [setting, runs] : runs_with) {
    if ((*FindConfigKey(setting.first))->may_change && runs < grid.size())
      varied.insert(setting.first);
  }
  return varied;
}

}  // namespace

std::vector<std::string> PlannedRun::Arguments() const {
  std::vector<std::string> arguments;
  for (const auto& [key, value] : settings)
    arguments.insert(arguments.end(), {"--set", absl::StrCat(key, "=", value)});
  return arguments;
}

absl::StatusOr<std::vector<PlannedRun>> ReadGrid(const Path& file, const Settings& overrides) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kLargestFile));
  ASSIGN_OR_RETURN(const auto documents, Within(file.string(), LoadYaml(text)));
  if (documents.size() != 1 || !documents[0].IsMap())
    return Invalid(file.string(), ": expected one document of 'key: value' lines");
  absl::Status problem;
  const Grid grid = ReadMap(Field(documents[0], problem), /*outermost=*/true);
  RETURN_IF_ERROR(Within(file.string(), problem));

  const std::set<std::string> varied = VariedBudgets(grid);
  std::vector<PlannedRun> runs;
  std::map<std::string, std::string> configs;  // By name.
  for (const Settings& point : grid) {
    PlannedRun run{.settings = point};
    run.settings.insert(run.settings.end(), overrides.begin(), overrides.end());
    const std::string described = absl::StrCat(
        file.string(), ", with ", absl::StrJoin(run.settings, " ", absl::PairFormatter("=")));
    ASSIGN_OR_RETURN(run.experiment, Within(described, Experiment::Make(run.settings)));
    run.name = RunName(run.experiment.config, DetailOf(run, varied));
    const std::string yaml = ToYaml(run.experiment.config);
    const auto [earlier, is_new] = configs.try_emplace(run.name, yaml);
    if (earlier->second != yaml)
      return Invalid(described, ": another run is also named ", run.name);
    if (is_new) runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace deguv
