// Tasks that another process offers over gRPC, such as a Gymnasium environment or a real robot.
#pragma once

#include <stop_token>
#include <string>

#include "common/network.h"

namespace deguv {

inline constexpr const char* kUsualEnvironmentAddress = "127.0.0.1:7300";

// Lets FindTask find "remote/NAME". Call these before any thread uses such a task.
void AddRemoteTasks(const std::stop_token& stop);
void ReachRemoteTasksAt(const std::string& address, const Network& network);

}  // namespace deguv
