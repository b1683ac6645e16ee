// `deguv doctor`: checks that this machine can train, and says what a robot would need besides.

#include <fstream>

#include "cli/commands.h"
#include "cli/config_flags.h"
#include "common/console.h"
#include "common/machine.h"
#include "common/status.h"
#include "common/text.h"
#include "learner/self_check.h"
#include "learner/sizing.h"
#include "ros/join.h"
#include "sim/composing.h"

namespace deguv {
namespace {

constexpr int64_t kPictureBurstBytes = 4 << 20;

absl::Status CheckAssets() {
  if (std::error_code unknown; exists(AssetsFolder() / "robosuite", unknown))
    return absl::OkStatus();
  return Refused(AssetsFolder().string(),
                 " lacks them. If DEGUV_ASSETS is set, correct it; if not, "
                 "install deguv again, or in a clone delete that folder and use ./run");
}

absl::Status CheckSocketBuffers() {
  int64_t bytes = 0;
  std::ifstream("/proc/sys/net/core/rmem_max") >> bytes;
  if (bytes >= kPictureBurstBytes) return absl::OkStatus();
  return Refused(
      "they hold ", FormatBytes(bytes),
      ", so pictures may come late; run `sysctl -w net.core.rmem_max=", kPictureBurstBytes, "`");
}

absl::Status CheckScenes(const Experiment& experiment) {
  const auto& [config, task] = experiment;
  for (const std::string& mode : task->AllModes()) {
    ASSIGN_OR_RETURN(const auto environment, task->make(config, {.mode = mode}));
    RETURN_IF_ERROR(environment->Reset(config.seed, /*scene=*/0));
    const Outcome outcome = environment->Step(std::vector<float>(task->action_size(config)));
    Frame frame(config.image_size);
    environment->Render(frame);
    if (outcome.diverged || std::ranges::max(frame.depth) == 0)
      return absl::InternalError(absl::StrCat("mode ", mode, " diverges or shows nothing"));
  }
  return absl::OkStatus();
}

class Doctor final : public Command {
 public:
  void Declare(Flags& flags) override {
    config_flags_.Declare(flags, {"task", "algorithm", "preset", "device"});
  }

  absl::StatusOr<Output> Run(const std::stop_token& /*stop*/) override {
    ASSIGN_OR_RETURN(const Experiment experiment, config_flags_.Resolve());
    if (IsRemoteTask(experiment.config.task)) return Invalid("doctor tries only simulated tasks");
    const auto& [config, task] = experiment;
    ASSIGN_OR_RETURN(const Compute compute, ChooseCompute(config));
    Output output{{{"cores", AvailableCores()},
                   {"cpu", at::get_cpu_capability()},
                   {"free_memory_bytes", AvailableMemoryBytes()},
                   {"gpu", DescribeGpu()},
                   {"compute", compute.Describe()}}};
    Log(AvailableCores(), " cores with ", at::get_cpu_capability(), ", ",
        FormatBytes(AvailableMemoryBytes()), " of memory free; GPU: ", DescribeGpu());

    const auto pass = [&](const std::string& name, const absl::Status& status) {
      if (status.ok()) {
        Log("ok: ", name);
        output.json["passed"].push_back(name);
      }
      return Within(name, status);
    };
    RETURN_IF_ERROR(pass("the meshes and textures", CheckAssets()));
    RETURN_IF_ERROR(pass("the scenes of " + config.task, CheckScenes(experiment)));
    for (const DeviceCheck& check : DeviceChecks())
      RETURN_IF_ERROR(pass(check.name, check.run(config, compute)));
    RETURN_IF_ERROR(
        pass("memory for the " + config.preset + " preset",
             PlanReplay(config, task->LayoutFor(config), task->horizon, 0, compute).status()));
    output.json["missing"] = Json::array();
    for (const absl::Status& optional :
         {pass("DDS", ros::CheckDds()), pass("socket buffers", CheckSocketBuffers())}) {
      if (optional.ok()) continue;
      Log("missing, for `deguv ros` alone: ", optional.message());
      output.json["missing"].push_back(optional.message());
    }
    output.text = absl::StrCat("ready to learn on ", compute.Describe(), "\n");
    return output;
  }

 private:
  ConfigFlags config_flags_;
};

}  // namespace

CommandEntry DoctorCommand() {
  return {"doctor", "Check this machine's scenes, kernels, memory and DDS",
          "deguv doctor --preset paper", std::make_unique<Doctor>()};
}

}  // namespace deguv
