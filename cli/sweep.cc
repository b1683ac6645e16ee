// `deguv sweep`: a grid of runs, on this machine or as a Slurm array.

#include "absl/strings/str_split.h"
#include "cli/commands.h"
#include "cli/config_flags.h"
#include "common/console.h"
#include "common/machine.h"
#include "common/text.h"
#include "ops/device.h"
#include "report/runs.h"
#include "sweep/child.h"
#include "sweep/estimate.h"
#include "sweep/launch.h"

namespace deguv {
namespace {

class Sweep final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Required("FILE", file_, "YAML of keys and values, in which a list of values is an axis");
    flags.Text("--out", out_, "The folder of its runs; by default runs/ and the file's name");
    flags.Each(
        "--set", [this](const std::string& assignment) { assignments_.push_back(assignment); },
        "KEY=VALUE, for every run; may be repeated");
    flags.Switch("--dry-run", dry_run_, "List the runs with their estimates, and start none");
    flags.Switch("--no-estimate", no_estimate_, "Skip the benchmarks behind the estimates");
    flags.Switch("--keep-replay", launch_.keep_replay, "Keep a finished run's replay");
    flags.Number("--jobs", jobs_, 1, 1024, "Runs at a time; by default one for each GPU, or one");
    flags.Text("--only", only_, "The name of one run to make");
    flags.Switch("--slurm", slurm_, "Submit the runs as a Slurm array");
    flags.Text("--sbatch", sbatch_,
               "Options for that, as in --sbatch='--gpus=1 --cpus-per-task=8'");
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    if (!sbatch_.empty() && !slurm_) return Invalid("--sbatch needs --slurm");
    launch_.out = out_.empty() ? "runs" / Path(file_).stem() : Path(out_);
    Output output;
    ASSIGN_OR_RETURN(const std::vector<PlannedRun> left, Plan(output));
    launch_.gpus = CountGpus();
    launch_.jobs =
        std::clamp<int>(std::ssize(left), 1, jobs_ > 0 ? jobs_ : std::max(1, launch_.gpus));
    if (!no_estimate_ && !left.empty()) RETURN_IF_ERROR(Estimate(left, output, stop));
    if (dry_run_) return output;
    output.text.clear();
    if (slurm_ && !left.empty()) {
      ASSIGN_OR_RETURN(const std::string job,
                       SubmitArray(left, launch_.out, CommandOfElements(),
                                   absl::StrSplit(sbatch_, ' ', absl::SkipEmpty()), stop));
      output.json["job"] = job;
      output.text = absl::StrCat("submitted job ", job,
                                 "; the same command submits what it leaves unfinished\n");
      return output;
    }
    const std::vector<absl::Status> endings = RunHere(left, launch_, stop);
    for (size_t i = 0; i < left.size(); ++i) {
      if (endings[i].ok()) output.json["runs"][left[i].name]["finished"] = true;
    }
    const auto stopped = std::ranges::count_if(endings, absl::IsCancelled);
    const auto failed = std::ssize(left) - std::ranges::count(endings, absl::OkStatus()) - stopped;
    if (failed > 0)
      return absl::InternalError(absl::StrCat(failed, " of ", left.size(),
                                              " runs failed; the same command tries them again"));
    output.text = stopped > 0 ? "stopped; the same command resumes\n"
                              : absl::StrCat("finished; compare with: deguv report ",
                                             launch_.out.string(), "\n");
    return output;
  }

 private:
  // Returns the runs that have not finished.
  absl::StatusOr<std::vector<PlannedRun>> Plan(Output& output) const {
    Settings overrides;
    for (const std::string& assignment : assignments_) {
      ASSIGN_OR_RETURN(overrides.emplace_back(), ParseAssignment(assignment));
    }
    ASSIGN_OR_RETURN(std::vector<PlannedRun> runs, ReadGrid(file_, overrides));
    if (!only_.empty()) {
      ASSIGN_OR_RETURN(const std::string name, Choose("run", only_, NamesOf(runs)));
      std::erase_if(runs, [&](const PlannedRun& run) { return run.name != name; });
    }
    const size_t finished = std::erase_if(runs, [&](const PlannedRun& run) {
      const bool done = HasFinished(launch_.out / run.name, run.experiment.config);
      output.json["runs"][run.name]["finished"] = done;
      if (!done && no_estimate_) absl::StrAppend(&output.text, run.name, "\n");
      return done;
    });
    Log(runs.size(), " runs to make in ", launch_.out.string(), ", and ", finished, " finished");
    return runs;
  }

  absl::Status Estimate(const std::vector<PlannedRun>& runs, Output& output,
                        const std::stop_token& stop) const {
    Estimator estimator(std::max(1, AvailableCores() / launch_.jobs));
    double seconds = 0;
    double bytes = 0;
    double largest_replay = 0;
    for (const PlannedRun& run : runs) {
      ASSIGN_OR_RETURN(const Cost cost, estimator.Estimate(run, launch_.out / run.name, stop));
      seconds += cost.seconds / launch_.jobs;
      bytes += cost.kept_bytes + (launch_.keep_replay ? cost.replay_bytes : 0);
      largest_replay = std::max(largest_replay, cost.replay_bytes);
      output.json["runs"][run.name]["seconds"] = cost.seconds;
      absl::StrAppend(&output.text, run.name, "  ", FormatDuration(cost.seconds), "\n");
    }
    if (!launch_.keep_replay) bytes += launch_.jobs * largest_replay;
    output.json["seconds"] = seconds;
    output.json["bytes"] = bytes;
    Path existing = std::filesystem::absolute(launch_.out);
    while (!exists(existing)) existing = existing.parent_path();
    Log("on this machine, ", launch_.jobs, " at a time: about ", FormatDuration(seconds), " and ",
        FormatBytes(bytes), " of disk, of which ", FormatBytes(space(existing).available),
        " is free");
    return absl::OkStatus();
  }

  [[nodiscard]] std::vector<std::string> CommandOfElements() const {
    std::vector<std::string> command = {OwnProgram(),
                                        "sweep",
                                        std::filesystem::absolute(file_),
                                        "--out",
                                        std::filesystem::absolute(launch_.out),
                                        "--no-estimate"};
    for (const std::string& assignment : assignments_)
      command.insert(command.end(), {"--set", assignment});
    if (launch_.keep_replay) command.emplace_back("--keep-replay");
    return command;
  }

  std::string file_, out_, only_, sbatch_;
  std::vector<std::string> assignments_;
  bool dry_run_ = false, no_estimate_ = false, slurm_ = false;
  int jobs_ = 0;
  LaunchOptions launch_;
};

}  // namespace

CommandEntry SweepCommand() {
  return {"sweep", "Train a grid of runs, here or under Slurm; repeat the command to resume",
          "deguv sweep sweeps/quick-lift.yaml --dry-run", std::make_unique<Sweep>()};
}

}  // namespace deguv
