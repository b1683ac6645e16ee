// `deguv list`: what can be chosen.

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/config_flags.h"
#include "common/config_keys.h"
#include "common/presets.h"
#include "common/text.h"

namespace deguv {
namespace {

std::string Section(const std::string& title, const auto& rows) {
  std::string text = title + "\n";
  for (const auto& row : rows)
    absl::StrAppendFormat(&text, "  %-27s %s\n", row.name, row.description);
  return text;
}

class List final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Switch("--keys", keys_,
                 "Print every configuration key with its value and meaning, as YAML");
    config_flags_.Declare(flags, {"task", "algorithm", "preset"});
  }

  absl::StatusOr<Output> Run(const std::stop_token& /*stop*/) override {
    ASSIGN_OR_RETURN(const Experiment experiment, config_flags_.Resolve());
    Output output;
    if (keys_) {
      for (const ConfigKey& key : ConfigKeys()) {
        const auto value = [&](auto member) { return Json(experiment.config.*member); };
        output.json["keys"][key.name] = {{"value", std::visit(value, key.member)},
                                         {"help", key.help}};
      }
      output.text = ToYaml(experiment.config);
      return output;
    }
    std::string modes = "Modes\n";
    for (const TaskInfo& task : Tasks()) {
      output.json["tasks"].push_back({{"name", task.name}, {"modes", task.AllModes()}});
      const std::string line = absl::StrCat("  ", task.name.substr(0, task.name.find('/')), ": ",
                                            absl::StrJoin(task.AllModes(), ", "), "\n");
      if (!modes.ends_with(line)) modes += line;
    }
    output.json["algorithms"] = NamesOf(Algorithms());
    output.json["presets"] = NamesOf(Presets());
    output.text = Section("Tasks", Tasks()) + modes + Section("Algorithms", Algorithms()) +
                  Section("Presets", Presets());
    return output;
  }

 private:
  bool keys_ = false;
  ConfigFlags config_flags_;
};

}  // namespace

CommandEntry ListCommand() {
  return {"list", "Name the tasks, algorithms, presets or configuration keys",
          "deguv list --keys --preset paper", std::make_unique<List>()};
}

}  // namespace deguv
