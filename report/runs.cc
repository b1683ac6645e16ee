#include "report/runs.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "common/config_keys.h"
#include "common/presets.h"
#include "common/status.h"
#include "sim/custom/files.h"

namespace deguv {
namespace {

constexpr int64_t kLargestFile = 1 << 20;

Settings Differences(const Config& config, const Config& base) {
  static const std::set<std::string> kIgnored = {"task",       "seed",    "device",
                                                 "gpu_fusion", "threads", "checkpoint_minutes"};
  Settings differences;
  for (const ConfigKey& key : ConfigKeys()) {
    if (!kIgnored.contains(key.name) && key.Text(config) != key.Text(base))
      differences.emplace_back(key.name, key.Text(config));
  }
  return differences;
}

absl::StatusOr<Config> ReadConfig(const Path& folder) {
  const Path path = folder / "config.yaml";
  ASSIGN_OR_RETURN(const std::string yaml, ReadFile(path, kLargestFile));
  return Within(path.string(), ParseConfig(yaml));
}

// A summary from before the budget was raised does not count.
absl::StatusOr<std::optional<Scores>> ReadScores(const Path& folder, const Config& config) {
  const Path path = folder / "summary.json";
  if (!std::filesystem::exists(path)) return std::nullopt;
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kLargestFile));
  try {
    const auto summary = nlohmann::json::parse(text);
    const bool played = config.frames > 0 &&
                        summary.at("frames").get<int64_t>() + config.action_repeat > config.frames;
    const bool timed =
        config.minutes > 0 && summary.at("wall_seconds").get<double>() >= 60 * config.minutes;
    if (!played && !timed) return std::nullopt;
    Scores scores;
    for (const auto& [mode, score] : summary.at("modes").items()) {
      Scalars& measures = scores[mode] = {{"return", score.at("return").get<double>()}};
      for (const auto& [measure, place] : {std::pair("success", "/success"),
                                           {"coverage", "/mask/coverage"},
                                           {"robot", "/mask/robot"},
                                           {"gripper", "/mask/gripper"},
                                           {"objects", "/mask/objects"}}) {
        const nlohmann::json::json_pointer pointer(place);
        if (score.contains(pointer) && !score[pointer].is_null())
          measures[measure] = score[pointer];
      }
    }
    return scores;
  } catch (const nlohmann::json::exception& error) {
    return Damaged(path.string(), " is not a run's summary: ", error.what());
  }
}

absl::StatusOr<std::set<Path>> FindRuns(const std::vector<std::string>& paths) {
  std::set<Path> folders;
  for (const Path path : paths) {
    std::error_code error;
    std::vector<Path> found = {path};
    if (!exists(path / "config.yaml", error))
      found.assign(std::filesystem::directory_iterator(path, error), {});
    std::erase_if(found,
                  [&](const Path& folder) { return !exists(folder / "config.yaml", error); });
    if (found.empty())
      return Invalid(path.string(),
                     " is neither a run directory nor a folder of them: no config.yaml");
    for (const Path& folder : found) folders.insert(canonical(folder));
  }
  return folders;
}

void NameVariants(std::vector<Run>& runs) {
  std::map<std::string, int> in_suite;
  std::map<std::pair<std::string, Settings::value_type>, int> with_setting;
  for (const Run& run : runs) {
    ++in_suite[SuiteOf(run.task)];
    for (const auto& setting : run.departures) ++with_setting[{SuiteOf(run.task), setting}];
  }
  for (Run& run : runs) {
    for (const auto& setting : run.departures) {
      const bool shared = with_setting[{SuiteOf(run.task), setting}] == in_suite[SuiteOf(run.task)];
      absl::StrAppend(shared ? &run.shared : &run.variant, " ", setting.first, "=", setting.second);
    }
  }
}

class Reader {
 public:
  absl::StatusOr<Run> Read(const Path& folder) {
    Run run{.folder = folder};
    ASSIGN_OR_RETURN(run.config, ReadConfig(folder));
    ASSIGN_OR_RETURN(const std::string pack, ReadTaskPack(folder));
    ASSIGN_OR_RETURN(const TaskInfo* task,
                     Within(folder.string(), FindTask(run.config.task, pack)));
    run.task = IsTaskFile(task->name) ? NameOfFile(*task) : task->name;
    const Experiment experiment{run.config, task};
    run.modes = experiment.FinalModes();
    run.departures = Departures(experiment);
    ASSIGN_OR_RETURN(run.scores, ReadScores(folder, run.config));
    ASSIGN_OR_RETURN(run.training, ReadTable(folder / "training.csv"));
    ASSIGN_OR_RETURN(run.validation, ReadTable(folder / "evaluation.csv"));
    return run;
  }

 private:
  std::string NameOfFile(const TaskInfo& task) {
    const std::string name = Path(task.name).filename();
    std::vector<std::string_view>& packs = packs_[name];
    const auto same = std::ranges::find_if(
        packs, [&](std::string_view pack) { return SameTaskFiles(std::string(pack), task.files); });
    const auto number = same - packs.begin() + 1;
    if (same == packs.end()) packs.emplace_back(task.files);
    return number == 1 ? name : absl::StrCat(name, " (", number, ")");
  }

  std::map<std::string, std::vector<std::string_view>> packs_;
};

}  // namespace

absl::StatusOr<std::vector<Run>> ReadRuns(const std::vector<std::string>& paths) {
  ASSIGN_OR_RETURN(const std::set<Path> folders, FindRuns(paths));
  std::vector<Run> runs;
  Reader reader;
  for (const Path& folder : folders) {
    ASSIGN_OR_RETURN(runs.emplace_back(), reader.Read(folder));
  }
  NameVariants(runs);
  std::ranges::stable_sort(runs, {}, [](const Run& run) {
    return std::tuple(run.task,
                      std::ranges::find(Algorithms(), run.config.algorithm, &Algorithm::name),
                      run.method(), run.config.seed);
  });
  return runs;
}

bool HasFinished(const Path& folder, const Config& config) {
  const auto stored = ReadConfig(folder);
  return stored.ok() && stored->seed == config.seed && Differences(*stored, config).empty() &&
         ReadScores(folder, config).value_or(std::nullopt).has_value();
}

Settings Departures(const Experiment& experiment) {
  const auto& [config, task] = experiment;
  const auto make = [&](Settings settings) {
    settings.insert(
        settings.end(),
        {{"task", task->name}, {"algorithm", config.algorithm}, {"preset", config.preset}});
    return MakeConfig(settings, task->settings);
  };
  const auto suffice = [&](const Settings& settings) {
    const auto made = make(settings);
    return made.ok() && Differences(config, *made).empty();
  };
  // One key can bring values for others, which the run may have set back.
  Settings settings = Differences(config, make({}).value_or(Config()));
  if (!suffice(settings)) {
    settings.clear();
    for (const ConfigKey& key : ConfigKeys()) settings.emplace_back(key.name, key.Text(config));
  }
  for (size_t i = settings.size(); i-- > 0;) {
    Settings fewer = settings;
    fewer.erase(fewer.begin() + i);
    if (suffice(fewer)) settings = std::move(fewer);
  }
  return settings;
}

}  // namespace deguv
