#include "sweep/launch.h"

#include <atomic>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/console.h"
#include "common/machine.h"
#include "common/status.h"
#include "report/runs.h"
#include "sweep/child.h"

namespace deguv {
namespace {

std::string OnlyGpu(int index) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::vector<std::string> names = absl::StrSplit(visible != nullptr ? visible : "", ',');
  return absl::StrCat("CUDA_VISIBLE_DEVICES=",
                      visible != nullptr ? names.at(index) : absl::StrCat(index));
}

absl::Status Train(const PlannedRun& run, const LaunchOptions& options, int job,
                   const std::stop_token& stop) {
  const Path folder = options.out / run.name;
  std::vector<std::string> command = {OwnProgram(), "train", "--run-dir",
                                      std::filesystem::absolute(folder)};
  std::ranges::move(run.Arguments(), std::back_inserter(command));
  ChildOptions child;
  if (options.gpus > 0) child.environment = {OnlyGpu(job % options.gpus)};
  if (options.jobs > 1) {
    RETURN_IF_ERROR(MakeFolder(options.out / "logs"));
    child.log = options.out / "logs" / (run.name + ".log");
  }
  const auto output = RunChild(command, stop, child);
  RETURN_IF_ERROR(child.log.empty() ? output.status()
                                    : Within("see " + child.log.string(), output.status()));
  if (!HasFinished(folder, run.experiment.config)) return absl::CancelledError("stopped");
  Log(*output);
  if (options.keep_replay) return absl::OkStatus();
  std::error_code error;
  std::filesystem::remove_all(folder / "replay", error);
  return error ? Refused("cannot remove its replay: ", error.message()) : absl::OkStatus();
}

void AppendQuoted(std::string* line, const std::string& word) {
  absl::StrAppend(line, "'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
}

}  // namespace

std::vector<absl::Status> RunHere(std::span<const PlannedRun> runs, const LaunchOptions& options,
                                  const std::stop_token& stop) {
  std::vector<absl::Status> endings(runs.size(), absl::CancelledError("not started"));
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> workers(options.jobs);
  for (int job = 0; job < options.jobs; ++job) {
    workers[job] = std::jthread([&, job] {
      StayOnShareOfCores(job, options.jobs);
      for (size_t i = next++; i < runs.size() && !stop.stop_requested(); i = next++) {
        Log("run ", i + 1, " of ", runs.size(), ": ", runs[i].name);
        endings[i] = Train(runs[i], options, job, stop);
        if (!endings[i].ok()) Log(runs[i].name, ": ", endings[i].message());
      }
    });
  }
  workers.clear();
  return endings;
}

absl::StatusOr<std::string> SubmitArray(std::span<const PlannedRun> runs, const Path& out,
                                        const std::vector<std::string>& sweep,
                                        const std::vector<std::string>& sbatch_options,
                                        const std::stop_token& stop) {
  std::string script = absl::StrCat(
      "#!/bin/bash\n#SBATCH --job-name=deguv-sweep\n#SBATCH --array=0-", runs.size() - 1,
      "\n#SBATCH --requeue\n#SBATCH --open-mode=append\n#SBATCH --signal=B:TERM@60\nruns=(\n");
  for (const PlannedRun& run : runs) {
    AppendQuoted(&script, run.name);
    script += "\n";
  }
  absl::StrAppend(&script, ")\nexec ", absl::StrJoin(sweep, " ", AppendQuoted),
                  " --only=\"${runs[SLURM_ARRAY_TASK_ID]}\"\n");
  const Path logs = std::filesystem::absolute(out / "logs");
  RETURN_IF_ERROR(MakeFolder(logs));
  RETURN_IF_ERROR(WriteFileAtomically(logs / "array.sbatch", script));
  std::vector<std::string> command = {
      "sbatch", "--parsable",
      "--output=" + absl::StrReplaceAll(logs.string(), {{"%", "%%"}}) + "/%A_%a.log"};
  command.insert(command.end(), sbatch_options.begin(), sbatch_options.end());
  command.push_back(logs / "array.sbatch");
  ASSIGN_OR_RETURN(const std::string id, Within("sbatch", RunChild(command, stop)));
  return std::string(absl::StripAsciiWhitespace(id));
}

}  // namespace deguv
