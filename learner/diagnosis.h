// What limits a run, in plain words.
#pragma once

#include <string>

#include "proto/learner.pb.h"

namespace deguv {

// Whether some shard is up, and able to store.
bool CanStore(const proto::RunStatus& status);

// One or two sentences, from the status's other fields.
std::string Diagnose(const proto::RunStatus& status);

}  // namespace deguv
