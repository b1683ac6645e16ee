// `deguv preview`: a contact sheet of a task's modes.

#include "actor/exploration.h"
#include "cli/commands.h"
#include "cli/config_flags.h"
#include "media/image_file.h"
#include "media/label.h"

namespace deguv {
namespace {

constexpr int kPanelPixels = 128;  // At least.
constexpr int kGap = 4;
constexpr int kHeading = 18;
constexpr int kStepsPerRow = 10;

class Preview final : public Command {
 public:
  void Declare(Flags& flags) override {
    config_flags_.Declare(flags, {"task", "preset", "seed"});
    flags.List("--modes", modes_, "Modes to show; by default all");
    flags.Number("--scenes", scenes_, 1, kScenesPerMode, "Rows of colour pictures");
    flags.Text("--out", path_, "The PNG file to write; by default TASK-preview.png");
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Experiment experiment, config_flags_.Resolve(PlainPictures()));
    ASSIGN_OR_RETURN(const auto modes, experiment.ChooseModes(modes_));
    const int size = experiment.config.image_size;
    const int zoom = (kPanelPixels + size - 1) / size;
    const int pitch = size * zoom + kGap;
    Image sheet(kGap + pitch * static_cast<int>(modes.size()), kHeading + pitch * (scenes_ + 1));
    std::ranges::fill(sheet.rgb, 255);
    Output output;
    int x = kGap;
    for (const std::string& mode : modes) {
      if (stop.stop_requested()) return absl::CancelledError("stopped");
      ASSIGN_OR_RETURN(
          const auto environment,
          experiment.task->make(experiment.config, {.mode = mode,
                                                    .appearances = experiment.appearances(),
                                                    .training = mode == "train"}));
      ASSIGN_OR_RETURN(const std::vector<Image> panels, Panels(experiment, *environment));
      Paste(Label(mode), x, kGap, 2, sheet);
      for (int row = 0; row <= scenes_; ++row)
        Paste(panels[row], x, kHeading + row * pitch, zoom, sheet);
      output.json["modes"][mode] = {{"pictures", environment->pictures()}};
      x += pitch;
    }
    if (path_.empty()) path_ = FileNameFor(experiment.config.task) + "-preview.png";
    RETURN_IF_ERROR(WritePng(path_, sheet));
    output.json["out"] = path_;
    output.text = absl::StrCat(
        "A column for each mode, a row for each scene, and the last one's depth: ", path_, "\n");
    return output;
  }

 private:
  // Each scene is an episode of its own, shown after more random actions than the one before.
  absl::StatusOr<std::vector<Image>> Panels(const Experiment& experiment,
                                            Environment& environment) const {
    const auto& [config, task] = experiment;
    std::vector<Image> panels;
    Frame frame(config.image_size);
    for (int scene = 0; scene < scenes_; ++scene) {
      const uint64_t seed = DeriveSeed(config.seed, Stream::kValidationEpisode, scene);
      RETURN_IF_ERROR(environment.Reset(seed, scene));
      Exploration exploration(seed, task->action_size(config), 0);
      for (int step = 0; step < scene * kStepsPerRow; ++step) {
        if (environment.Step(exploration.UniformAction()).diverged)
          return Invalid("the simulation diverges under random actions, at step ", step);
      }
      environment.Render(frame);
      panels.push_back(FromPlanes(frame.colour, frame.size));
    }
    panels.push_back(FromDepth(frame.depth, frame.size, config.depth_centre));
    return panels;
  }

  ConfigFlags config_flags_;
  std::vector<std::string> modes_ = {"all"};
  int scenes_ = 3;
  std::string path_;
};

}  // namespace

CommandEntry PreviewCommand() {
  return {"preview",
          "Draw a contact sheet of a task's modes; by default at the paper preset's size",
          "deguv preview --task dmc/walker-walk --out walker.png", std::make_unique<Preview>()};
}

}  // namespace deguv
