// Each of these is defined in the file of its name, the benchmarks in bench/.
#pragma once

#include "cli/command.h"

namespace deguv {

CommandEntry TrainCommand();
CommandEntry EvalCommand();
CommandEntry SweepCommand();
CommandEntry ReportCommand();
CommandEntry ExportCommand();
CommandEntry ServeCommand();
CommandEntry RosCommand();
CommandEntry CalibrateCommand();
CommandEntry ReplayCommand();
CommandEntry LearnerCommand();
CommandEntry ActorCommand();      // workers.cc
CommandEntry EvaluatorCommand();  // workers.cc
CommandEntry StatusCommand();
CommandEntry HealthCommand();  // status.cc
CommandEntry CertsCommand();
CommandEntry PreviewCommand();
CommandEntry RolloutCommand();
CommandEntry ListCommand();
CommandEntry DoctorCommand();
CommandEntry BenchEnvCommand();
CommandEntry BenchActorCommand();
CommandEntry BenchUpdateCommand();
CommandEntry BenchReplayCommand();
CommandEntry BenchWeightsCommand();
CommandEntry BenchServeCommand();

}  // namespace deguv
