// `deguv export`: writes the policy that `eval` scores as one ONNX file.

#include "export/export.h"

#include <iostream>

#include "absl/strings/str_format.h"
#include "actor/exploration.h"
#include "cli/commands.h"
#include "cli/saved_run.h"
#include "common/console.h"
#include "common/noise_episode.h"
#include "common/text.h"
#include "sim/decision.h"
#include "sim/survey.h"

namespace deguv {
namespace {

constexpr int kSimulatedPictures = 12, kNoisePictures = 4;
constexpr int kFarthestNoise = 3000;

absl::StatusOr<Card> CardOf(const SavedRun& run) {
  const auto& [config, progress, tensors] = run.checkpoint;
  ASSIGN_OR_RETURN(Rig rig, Survey(*run.task, config));
  return Card{.image_size = config.image_size,
              .frame_stack = config.frame_stack,
              .action_repeat = config.action_repeat,
              .command_history = config.command_history,
              .blend_depth = config.blend_depth,
              .proprioception = config.proprioception ? run.task->proprioception : 0,
              .rig = std::move(rig),
              .run = {config.task, config.algorithm, config.preset,
                      absl::StrCat(absl::Hex(progress.run, absl::kZeroPad16)), config.seed,
                      progress.frames, progress.updates, progress.seconds}};
}

// Noise, and the task's own pictures unless getting them would move a robot.
absl::StatusOr<std::vector<Frame>> TrialPictures(const TaskInfo& task, Config config) {
  std::vector<Frame> frames(kNoisePictures, Frame(config.image_size));
  for (int i = 0; i < kNoisePictures; ++i) {
    Episode noise = NoiseEpisode({config.image_size}, /*transitions=*/0, i, kFarthestNoise);
    frames[i].colour = std::move(noise.colour);
    frames[i].depth = std::move(noise.depth);
  }
  if (IsRemoteTask(task.name)) return frames;
  config.real_time = false;
  ASSIGN_OR_RETURN(const auto environment, task.make(config, {.mode = task.modes.front()}));
  RETURN_IF_ERROR(environment->Reset(/*seed=*/0, /*scene=*/0));
  Exploration exploration(/*seed=*/0, task.action_size(config), /*correlation=*/0);
  for (int i = 0; i < kSimulatedPictures; ++i) {
    environment->Render(frames.emplace_back(config.image_size));
    Hold(*environment, exploration.UniformAction(), config.action_repeat);
  }
  return frames;
}

// Reads the bytes back, as a robot would, and runs them beside the learner's own policy.
absl::StatusOr<double> Verify(std::string_view bytes, const Policy& policy, const SavedRun& run) {
  ASSIGN_OR_RETURN(const PolicyFile file, ParsePolicyFile(bytes));
  ASSIGN_OR_RETURN(const ExportedPolicy exported, ExportedPolicy::Load(file));
  ASSIGN_OR_RETURN(const auto frames, TrialPictures(*run.task, run.checkpoint.config));
  ASSIGN_OR_RETURN(const double difference, LargestDifference(policy, exported, frames));
  if (difference <= kExportTolerance) return difference;
  return absl::InternalError(
      absl::StrCat("in ONNX Runtime the policy differs from the learner's by ", difference,
                   ", so nothing was written"));
}

class Export final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Required("RUN", run_, "The run directory; the run may be in progress");
    flags.Text("--out", out_,
               "The ONNX file, or - for standard output; by default RUN/policy.onnx");
    flags.Text("--safetensors", weights_, "Also write the weights and the metadata to this file");
  }

  absl::StatusOr<Output> Run(const std::stop_token& /*stop*/) override {
    ASSIGN_OR_RETURN(const SavedRun run, SavedRun::Open(run_));
    if (out_.empty()) out_ = Path(run_) / "policy.onnx";
    RETURN_IF_ERROR(CheckPaths());
    const Config& config = run.checkpoint.config;
    UseThreads(1);
    Policy policy(config, run.task->LayoutFor(config), Compute());
    RETURN_IF_ERROR(
        Within("the checkpoint", policy.Load(run.checkpoint.tensors, kEvaluationPrefix)));

    PolicyFile file{.config = ToYaml(config), .task_files = run.task->files};
    ASSIGN_OR_RETURN(file.card, CardOf(run));
    RETURN_IF_ERROR(TraceGraph(policy, file));
    const std::string bytes = Serialise(file);
    ASSIGN_OR_RETURN(const double difference, Verify(bytes, policy, run));

    const std::string card = ToJson(file.card);
    if (!weights_.empty()) {
      RETURN_IF_ERROR(WriteFileAtomically(
          weights_,
          Serialise(TensorFile{policy.Weights(), {{"card", card}, {"config", file.config}}})));
    }
    const std::string report =
        absl::StrFormat("%s, from %d frames of %s; it agrees with the learner within %.0e",
                        FormatBytes(bytes.size()), file.card.run.frames, config.task, difference);
    if (out_ == "-") {
      if (!(std::cout << bytes << std::flush))
        return absl::InternalError("cannot write the file out");
      Log("wrote ", report);
      return Output{nullptr};
    }
    RETURN_IF_ERROR(WriteFileAtomically(out_, bytes));
    return Output{{{"file", out_},
                   {"bytes", bytes.size()},
                   {"largest_difference", difference},
                   {"card", Json::parse(card)}},
                  absl::StrCat("wrote ", out_, ": ", report, "\n")};
  }

 private:
  // So that a slip cannot replace a checkpoint or any other of a run's files.
  [[nodiscard]] absl::Status CheckPaths() const {
    if (out_ == "-" && isatty(STDOUT_FILENO) != 0)
      return Invalid("--out - needs standard output sent to a file");
    if (out_ != "-" && !IsOnnxName(out_)) return Invalid("--out must end in .onnx");
    if (weights_.empty()) return absl::OkStatus();
    if (Path(weights_).extension() != ".safetensors")
      return Invalid("--safetensors must end in .safetensors");
    if (ReadCheckpoint(weights_).ok())
      return Refused(weights_, " is a checkpoint; choose another name");
    return absl::OkStatus();
  }

  std::string run_, out_, weights_;
};

}  // namespace

CommandEntry ExportCommand() {
  return {"export", "Write a run's policy, with its preprocessing, as one ONNX file",
          "deguv export runs/robosuite-Lift-deguv-quick-seed1 --out lift.onnx",
          std::make_unique<Export>()};
}

}  // namespace deguv
