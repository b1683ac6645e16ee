#include <array>
#include <csignal>
#include <cstdlib>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "cli/commands.h"
#include "common/credentials.h"
#include "common/machine.h"
#include "common/stop.h"
#include "remote/task.h"

int main(int argc, char** argv) {
  using namespace deguv;
  const std::stop_token stop = StopOnSignal();
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe must not cost a run its checkpoint.
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverity::kFatal);  // gRPC's errors come back as statuses.
  KeepOpenSslUntilExit();
  RetainFreedMemory();
  AllowManyConnections();
  AddRemoteTasks(stop);
  std::array commands = {TrainCommand(),
                         EvalCommand(),
                         SweepCommand(),
                         ReportCommand(),
                         ExportCommand(),
                         ServeCommand(),
                         RosCommand(),
                         CalibrateCommand(),
                         ReplayCommand(),
                         LearnerCommand(),
                         ActorCommand(),
                         EvaluatorCommand(),
                         StatusCommand(),
                         HealthCommand(),
                         CertsCommand(),
                         PreviewCommand(),
                         RolloutCommand(),
                         ListCommand(),
                         DoctorCommand(),
                         CommandEntry{"bench", "Time one part of the system", "deguv bench env"},
                         BenchEnvCommand(),
                         BenchActorCommand(),
                         BenchUpdateCommand(),
                         BenchReplayCommand(),
                         BenchWeightsCommand(),
                         BenchServeCommand()};
  return RunCommandLine(commands, argc, argv, stop);
}
