// `deguv ros`: an exported policy in a ROS 2 graph.

#include "cli/commands.h"
#include "cli/network_flags.h"
#include "cli/policy_flags.h"
#include "cli/ros_flags.h"
#include "ros/driver.h"

namespace deguv {
namespace {

class Ros final : public Command {
 public:
  void Declare(Flags& flags) override {
    policy_.Declare(flags);
    flags.Real("--max-speed", limits_.speed, 0, 10, "Of the hand, in metres per second");
    flags.Real("--max-turning", limits_.turning, 0, 10, "Of the hand, in radians per second");
    flags.Real("--max-silence", limits_.silence, 0, 10,
               "Seconds without a picture before it commands a stop; 0 for 1.5 control periods");
    flags.Real(
        "--max-age", limits_.age, 0, 1e10,
        "Seconds by which a picture's stamp may differ from this machine's clock; 0 for any");
    ros_.Declare(flags);
    ros_.DeclareOwn(flags);
    network_.DeclareRole(flags, /*remote=*/false);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Network network, network_.Resolve());
    ASSIGN_OR_RETURN(const ExportedPolicy policy, ExportedPolicy::Read(policy_.file));
    RETURN_IF_ERROR(Within(policy_.file, ros::CheckDrivable(policy.card)));
    ASSIGN_OR_RETURN(const auto metrics, network_.ServeMetrics(network));
    ASSIGN_OR_RETURN(const auto graph, ros_.Join());
    ros::Driver driver(policy, policy_.FramingOf(policy.card), limits_, *graph);
    for (ros::nanoseconds wait{}; !stop.stop_requested();) {
      const ros::Inbox inbox = graph->Take(wait);
      wait = driver.Step(inbox, {std::chrono::steady_clock::now().time_since_epoch(),
                                 std::chrono::system_clock::now().time_since_epoch()});
    }
    return Output();
  }

 private:
  PolicyFlags policy_;
  ros::Limits limits_;
  RosFlags ros_;
  NetworkFlags network_;
};

}  // namespace

CommandEntry RosCommand() {
  return {"ros", "Drive an arm from a camera's ROS 2 topics, with an exported policy",
          "deguv ros lift.onnx --max-speed 0.1", std::make_unique<Ros>()};
}

}  // namespace deguv
