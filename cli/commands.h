// Each of these is defined in the file of its name.
#pragma once

#include "cli/command.h"

namespace deguv {

CommandEntry TrainCommand();
CommandEntry EvalCommand();
CommandEntry ReplayCommand();
CommandEntry LearnerCommand();
CommandEntry ActorCommand();      // workers.cc
CommandEntry EvaluatorCommand();  // workers.cc
CommandEntry RolloutCommand();
CommandEntry ListCommand();
CommandEntry BenchEnvCommand();
CommandEntry BenchUpdateCommand();

}  // namespace deguv
