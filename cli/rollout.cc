// `deguv rollout`: replays fixed actions, to compare the simulation with another.

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/config_flags.h"
#include "common/text.h"
#include "media/image_file.h"

namespace deguv {
namespace {

constexpr int64_t kLargestCase = 16 << 20;
constexpr size_t kMostSteps = 10'000;

struct Case {
  std::string task;
  std::vector<std::vector<float>> actions;
  Placement placement;
  std::vector<double> qpos;
};

template <typename T>
absl::Status ReadField(const nlohmann::json& json, const char* name, const char* expected,
                       T& field) {
  try {
    if (json.contains(name) && !json[name].is_null()) json[name].get_to(field);
    return absl::OkStatus();
  } catch (const nlohmann::json::exception&) {
    return Invalid("'", name, "' must be ", expected);
  }
}

absl::StatusOr<Case> ParseCase(const std::string& text) {
  nlohmann::json json;
  try {
    json = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    return Invalid("it is not JSON: ", error.what());
  }
  Case parsed;
  RETURN_IF_ERROR(ReadField(json, "task", "a task's name", parsed.task));
  RETURN_IF_ERROR(ReadField(json, "actions", "a list of lists of numbers", parsed.actions));
  if (json.contains("placement") && json["placement"].is_object()) {
    for (auto& value : json["placement"])
      value = value.is_number() ? nlohmann::json::array({value}) : value;
  }
  RETURN_IF_ERROR(ReadField(json, "placement", "a map from names to numbers or lists of them",
                            parsed.placement));
  RETURN_IF_ERROR(ReadField(json, "qpos", "a list of numbers", parsed.qpos));
  if (parsed.task.empty() || parsed.actions.empty())
    return Invalid("it needs a 'task' and some 'actions'");
  if (parsed.actions.size() > kMostSteps)
    return Invalid("it has more than ", kMostSteps, " actions");
  return parsed;
}

absl::Status CheckSizes(const Case& given, size_t action_size, size_t positions) {
  for (size_t step = 0; step < given.actions.size(); ++step) {
    if (const size_t size = given.actions[step].size(); size != action_size) {
      return Invalid("action ", step, " has ", size, " numbers, and the task takes ", action_size);
    }
  }
  if (given.qpos.empty() || given.qpos.size() == positions) return absl::OkStatus();
  return Invalid("'qpos' has ", given.qpos.size(), " numbers, and the task has ", positions);
}

class Rollout final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Required("CASE", case_, "JSON with task and actions, and optionally placement and qpos");
    flags.Text("--out", folder_, "Folder for trajectory.json and the pictures");
    flags.Text("--mode", mode_, "The visual mode; the seed's last digit picks its scene");
    config_flags_.Declare(flags, {"seed"});
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const std::string text, ReadFile(case_, kLargestCase));
    ASSIGN_OR_RETURN(const Case given, Within(case_, ParseCase(text)));
    Settings base = PlainPictures();
    base.emplace_back("task", given.task);
    ASSIGN_OR_RETURN(const Experiment experiment, config_flags_.Resolve(base));
    const auto& [config, task] = experiment;
    ASSIGN_OR_RETURN(const std::string mode, Choose("mode", mode_, task->AllModes()));
    const auto seed = static_cast<uint64_t>(config.seed);
    ASSIGN_OR_RETURN(
        const auto environment,
        task->make(config, {.mode = mode, .seed = seed, .placement = given.placement}));
    RETURN_IF_ERROR(environment->Reset(seed, static_cast<int>(seed % kScenesPerMode)));
    RETURN_IF_ERROR(Within(
        case_, CheckSizes(given, task->action_size(config), environment->Positions().size())));
    if (!given.qpos.empty()) environment->SetPositions(given.qpos);
    RETURN_IF_ERROR(MakeFolder(folder_));
    return Play(*environment, given, config.image_size, stop);
  }

 private:
  absl::StatusOr<Output> Play(Environment& environment, const Case& given, int size,
                              const std::stop_token& stop) const {
    const Path folder = folder_;
    Frame frame(size);
    Json trajectory;
    double total = 0;
    for (size_t step = 0; step < given.actions.size(); ++step) {
      if (stop.stop_requested()) return absl::CancelledError("stopped");
      environment.Render(frame);
      RETURN_IF_ERROR(
          WritePng(folder / absl::StrFormat("rgb_%04d.png", step), FromPlanes(frame.colour, size)));
      RETURN_IF_ERROR(
          WriteGrey16Png(folder / absl::StrFormat("depth_%04d.png", step), frame.depth, size));
      const Outcome outcome = environment.Step(given.actions[step]);
      if (outcome.diverged)
        return absl::AbortedError(absl::StrCat("the simulation diverged at step ", step));
      total += outcome.reward;
      trajectory["rewards"].push_back(outcome.reward);
      trajectory["qpos"].push_back(environment.Positions());
      trajectory["success"].push_back(outcome.success ? Json(*outcome.success) : Json());
    }
    RETURN_IF_ERROR(WriteFileAtomically(folder / "trajectory.json", trajectory.dump() + "\n"));
    return Output{{{"steps", given.actions.size()},
                   {"return", total},
                   {"success", trajectory["success"].back()},
                   {"out", folder_}},
                  absl::StrFormat("%d steps with a return of %.3f, written to %s\n",
                                  given.actions.size(), total, folder_)};
  }

  std::string case_;
  std::string folder_ = "rollout";
  std::string mode_ = "train";
  ConfigFlags config_flags_;
};

}  // namespace

CommandEntry RolloutCommand() {
  return {"rollout", "Replay fixed actions, and write the states, rewards and pictures",
          "deguv rollout case.json --out replayed --mode hard", std::make_unique<Rollout>()};
}

}  // namespace deguv
