#include "cli/training_run.h"

#include "absl/strings/str_join.h"
#include "actor/evaluation.h"
#include "cli/scores.h"
#include "common/config_keys.h"
#include "common/console.h"
#include "common/machine.h"
#include "learner/sizing.h"
#include "sim/custom/files.h"

// LLVM's OpenMP has this. The bundle's does not, and its launcher does the same for it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] void kmp_set_blocktime(int milliseconds);

namespace deguv {
namespace {

constexpr size_t kMostDifferences = 4;

// A file that a new run would overwrite or mistake for its own.
std::optional<Path> FindOutput(const Path& directory) {
  for (const char* name :
       {"config.yaml", "summary.json", "training.csv", "evaluation.csv", "masks.png", "masks.mp4",
        "masks", "snapshots", "checkpoints/previous.safetensors"}) {
    if (std::filesystem::exists(directory / name)) return directory / name;
  }
  // A cluster's shards may have started first, and made their folders.
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(directory / "replay", absent)) {
    if (entry.path().extension() == ".segment") return entry.path();
  }
  return std::nullopt;
}

bool NamesPictures(const Config& config) {
  return !(config.rl_vigen + config.dmc_gb + config.davis + config.texture_folder +
           config.video_folder)
              .empty();
}

TaskFacts FactsOf(const Experiment& experiment) {
  const auto& [config, task] = experiment;
  const auto score = [&experiment](
                         const NamedTensors& weights,
                         const std::stop_token& stop) -> absl::StatusOr<proto::Evaluation> {
    const auto& [config, task] = experiment;
    Policy policy(config, task->LayoutFor(config), ActingCompute(config));
    RETURN_IF_ERROR(policy.Load(weights, kEvaluationPrefix));
    return Validate(config, *task, policy, AvailableCores(), stop);
  };
  return {task->LayoutFor(config), task->horizon, ValidationModes(config, *task), task->files,
          score};
}

}  // namespace

void TrainingRun::Declare(Flags& flags) {
  config_flags_.Declare(flags,
                        {"task", "algorithm", "preset", "seed", "device", "frames", "minutes"});
  flags.Text("--run-dir", directory_,
             "Where the run is kept; by default runs/TASK-ALGORITHM-PRESET-seedN");
  if (!cluster_) flags.Switch("--lockstep", lockstep_, (*FindConfigKey("lockstep"))->help);
  network_.DeclareRole(flags, cluster_);
  network_.DeclareEnvironment(flags);
}

absl::Status TrainingRun::Open(int& actors, const Network& network, const std::stop_token& stop) {
  if (lockstep_) config_flags_.Add("lockstep=true");
  ASSIGN_OR_RETURN(experiment_, config_flags_.Resolve());
  const auto& [config, task] = experiment_;
  if (config.lockstep && cluster_) return Invalid("lockstep needs `deguv train`, on one machine");
  if (directory_.empty()) directory_ = "runs/" + RunName(config);
  // A new directory is made only once nothing is left to refuse.
  std::optional<Checkpoint> resumed;
  const auto claim = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(claim_, ClaimFolder(directory_));
    ASSIGN_OR_RETURN(resumed, Inspect());
    return absl::OkStatus();
  };
  if (std::error_code unknown; std::filesystem::exists(directory_, unknown))
    RETURN_IF_ERROR(claim());
  if (NamesPictures(config))
    RETURN_IF_ERROR(experiment_.TryModes(experiment_.FinalModes()).status());
  ASSIGN_OR_RETURN(const Compute compute, ChooseCompute(config));
  if (actors == 0) actors = DefaultActors(config, task->horizon, compute);
  RETURN_IF_ERROR(CheckActorMemory(config, task->LayoutFor(config), task->horizon, actors));
  const int threads = compute.device.is_cuda() ? 1 : LearnerThreads(config, actors);
  UseThreads(threads);
  // A thread that spins takes the core of the one that it waits for, and on a busy machine that
  // slows a small update tenfold.
  if (kmp_set_blocktime != nullptr) kmp_set_blocktime(0);
  ASSIGN_OR_RETURN(learner_,
                   Learner::Prepare(config, FactsOf(experiment_), directory_, resumed, stop));
  ASSIGN_OR_RETURN(metrics_, network_.ServeMetrics(network));
  if (!claim_) {
    RETURN_IF_ERROR(claim());
    if (resumed) return Refused(directory_, " has just been started by another deguv process");
  }
  if (!task->files.empty())
    RETURN_IF_ERROR(WriteFileAtomically(TaskPackPath(directory_), task->files));
  Log(resumed ? absl::StrCat("resuming ", directory_, " from update ", resumed->progress.updates)
              : "training into " + directory_,
      "; learning on ", learner_->compute().Describe(), ", ", threads,
      threads == 1 ? " thread" : " threads",
      cluster_ ? "" : absl::StrCat(", beside ", actors, actors == 1 ? " actor" : " actors"));
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Checkpoint>> TrainingRun::Inspect() const {
  if (!std::filesystem::exists(CheckpointPath(directory_))) {
    const std::optional<Path> output = FindOutput(directory_);
    if (!output) return std::nullopt;
    return Refused(
        directory_, " holds ", output->lexically_relative(directory_).string(),
        " but no checkpoints/latest.safetensors to resume from; choose another --run-dir");
  }
  ASSIGN_OR_RETURN(Checkpoint checkpoint,
                   (cluster_ ? RecoverCheckpoint : LoadCheckpoint)(directory_));
  if (IsTaskFile(checkpoint.config.task) && IsTaskFile(experiment_.config.task)) {
    ASSIGN_OR_RETURN(const std::string pack, ReadTaskPack(directory_));
    if (!pack.empty() && !SameTaskFiles(pack, experiment_.task->files)) {
      return Refused(experiment_.config.task, " or a file that it names has changed since ",
                     directory_, " was started. Choose another --run-dir");
    }
    checkpoint.config.task = experiment_.config.task;  // The files may have moved.
  }
  if (IsRemoteTask(checkpoint.config.task) && checkpoint.config.task == experiment_.config.task) {
    ASSIGN_OR_RETURN(const std::string pack, ReadTaskPack(directory_));
    if (!pack.empty() && pack != experiment_.task->files) {
      return Refused(experiment_.config.task,
                     " offers other actions, pictures or episodes than when ", directory_,
                     " was started. Choose another --run-dir");
    }
  }
  std::vector<std::string> differences =
      ExperimentDifferences(checkpoint.config, experiment_.config);
  if (differences.empty()) return checkpoint;
  if (differences.size() > kMostDifferences) {
    differences.resize(kMostDifferences);
    differences.emplace_back("and more");
  }
  return Refused(directory_, " holds a different experiment (its ",
                 absl::StrJoin(differences, "; "),
                 "). Choose another --run-dir, or resume it with --config ",
                 (directory() / "config.yaml").string());
}

absl::StatusOr<Output> TrainingRun::Close(bool finished, const std::stop_token& stop) const {
  const auto& [config, task] = experiment_;
  ASSIGN_OR_RETURN(const Checkpoint checkpoint, LoadCheckpoint(directory_));
  absl::StatusOr<Output> output = absl::CancelledError();
  if (finished) {
    output = Score(
        checkpoint, experiment_,
        {.run_dir = directory_, .episodes = config.final_episodes, .pictures = directory_}, stop);
  }
  if (absl::IsCancelled(output.status())) {
    Log("saved at ", checkpoint.progress.frames, " frames; the same command resumes");
    Json json = DescribeRun(config, *task, checkpoint.progress);
    json["interrupted"] = true;
    return Output{std::move(json)};
  }
  RETURN_IF_ERROR(output.status());
  RETURN_IF_ERROR(WriteFileAtomically(directory() / "summary.json", output->json.dump(2) + "\n"));
  return output;
}

}  // namespace deguv
