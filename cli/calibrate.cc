// `deguv calibrate`: sets the camera's picture beside the view that a policy was trained on.

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "cli/commands.h"
#include "cli/policy_flags.h"
#include "cli/ros_flags.h"
#include "media/image_file.h"
#include "media/label.h"
#include "ros/pairing.h"
#include "serving/policy_file.h"
#include "sim/tasks.h"

namespace deguv {
namespace {

constexpr int kSize = 200;
constexpr int kZoom = 2;
constexpr int kGap = 8, kCaption = 16;
constexpr float kReddest = 50;  // Millimetres.

struct Simulated {
  Frame frame{kSize};
  std::vector<Subject> subjects;
};

absl::StatusOr<Simulated> Simulate(const PolicyFile& file) {
  ASSIGN_OR_RETURN(Config config, ParseConfig(file.config));
  if (IsRemoteTask(config.task)) return Invalid(config.task, " has no simulated view");
  ASSIGN_OR_RETURN(const TaskInfo* task, FindTask(config.task, file.task_files));
  config.image_size = kSize;
  ASSIGN_OR_RETURN(const auto environment, task->make(config, {.mode = task->modes.front()}));
  RETURN_IF_ERROR(environment->Reset(/*seed=*/0, /*scene=*/0));
  Simulated simulated{.subjects = environment->Subjects()};
  environment->Render(simulated.frame);
  return simulated;
}

// Camera less simulation, in millimetres and sorted, over the nearer half of what stands still. In
// a tabletop scene that is the table, which a room of another size leaves alone.
std::vector<int> DepthErrors(const Frame& seen, const Simulated& simulated) {
  const Frame& expected = simulated.frame;
  const double farthest = 1000 * MedianDepth(expected.depth);
  std::vector<int> errors;
  for (size_t i = 0; i < seen.pixels(); ++i) {
    const auto id = static_cast<size_t>(expected.geoms[i]);
    const bool still =
        id < simulated.subjects.size() && simulated.subjects[id] == Subject::kBackground;
    if (still && seen.depth[i] > 0 && expected.depth[i] <= farthest)
      errors.push_back(seen.depth[i] - expected.depth[i]);
  }
  std::ranges::sort(errors);
  return errors;
}

Image Sheet(const Frame& seen, const Frame& expected) {
  const Image camera = FromPlanes(seen.colour, kSize);
  const Image simulation = FromPlanes(expected.colour, kSize);
  Image both = camera;
  Image error(kSize, kSize);
  for (size_t i = 0; i < both.rgb.size(); ++i) {
    both.rgb[i] = (camera.rgb[i] + simulation.rgb[i]) / 2;
    if (seen.depth[i / 3] == 0 || expected.depth[i / 3] == 0) continue;
    const float far =
        std::clamp((seen.depth[i / 3] - expected.depth[i / 3]) / kReddest, -1.0F, 1.0F);
    const bool full = i % 3 == (far > 0 ? 0 : 2);
    error.rgb[i] = std::lround(255 * (full ? 1 : 1 - std::abs(far)));
  }
  constexpr int kPitch = kZoom * kSize + kGap;
  Image sheet(4 * kPitch + kGap, kPitch + kGap + kCaption);
  std::ranges::fill(sheet.rgb, 255);
  int x = kGap;
  for (const auto& [name, panel] : {std::pair("camera", &camera),
                                    {"simulation", &simulation},
                                    {"both", &both},
                                    {"depth - red is too far", &error}}) {
    Paste(Label(name), x, kGap, kZoom, sheet);
    Paste(*panel, x, kGap + kCaption, kZoom, sheet);
    x += kPitch;
  }
  return sheet;
}

class Calibrate final : public Command {
 public:
  void Declare(Flags& flags) override {
    policy_.Declare(flags);
    flags.Text("--out", out_, "The PNG file to write");
    flags.Number("--patience", patience_, 1, 3600, "Seconds to wait for a picture; by default 10");
    ros_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    if (!absl::EndsWithIgnoreCase(out_, ".png")) return Invalid("--out must end in .png");
    ASSIGN_OR_RETURN(const PolicyFile file, ReadPolicyFile(policy_.file));
    ASSIGN_OR_RETURN(const Simulated simulated, Simulate(file));
    ASSIGN_OR_RETURN(const Frame seen, Look(policy_.FramingOf(file.card), stop));
    RETURN_IF_ERROR(WritePng(out_, Sheet(seen, simulated.frame)));
    const std::vector<int> errors = DepthErrors(seen, simulated);
    if (errors.empty())
      return Refused("the camera has no depth where the scene stands still; see ", out_);
    const auto metres = [&](size_t tenths) { return errors[errors.size() * tenths / 10] / 1000.0; };
    const double offset = policy_.depth_offset + metres(5);
    const double spread = metres(9) - metres(1);
    return Output{
        {{"depth_offset", offset}, {"depth_spread", spread}, {"overlay", out_}},
        absl::StrFormat("Move the camera until the outlines agree in %s.\n"
                        "The middle 80%% of the depth errors span %.0f mm; a tilt widens that.\n"
                        "To cancel their median, use --depth-offset=%.3f\n",
                        out_, 1000 * spread, offset)};
  }

 private:
  [[nodiscard]] absl::StatusOr<Frame> Look(Framing framing, const std::stop_token& stop) const {
    ASSIGN_OR_RETURN(const auto graph, ros_.Join());
    ros::Pairing pairing(/*with_depth=*/true);
    std::optional<ros::Pair> pair;
    // The intrinsics are worth waiting for, though a camera may have none.
    for (const absl::Time end = absl::Now() + absl::Seconds(patience_);
         !(pair && pair->info) && absl::Now() < end;) {
      if (stop.stop_requested()) return absl::CancelledError("stopped");
      if (auto next = pairing.Add(graph->Take(std::chrono::milliseconds(100))))
        pair = std::move(next);
    }
    if (!pair) return absl::UnavailableError(pairing.Lack());
    ASSIGN_OR_RETURN(const Shot shot, pair->ToShot());
    framing.needs_depth = framing.blend_depth = true;
    Frame frame(kSize);
    RETURN_IF_ERROR(Fit(shot, framing, frame));
    return frame;
  }

  PolicyFlags policy_;
  RosFlags ros_;
  std::string out_ = "calibration.png";
  int patience_ = 10;
};

}  // namespace

CommandEntry CalibrateCommand() {
  return {"calibrate",
          "Overlay a ROS 2 camera's picture on a policy's simulated view, and compare depth",
          "deguv calibrate lift.onnx --out calibration.png", std::make_unique<Calibrate>()};
}

}  // namespace deguv
