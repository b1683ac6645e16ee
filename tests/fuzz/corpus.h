// What the fuzzers share.
#pragma once

#include <cstdlib>
#include <string>

#include "absl/log/check.h"
#include "common/files.h"

namespace deguv {

// Gives libFuzzer a sound input to start from. `./run fuzz` names the folder.
inline void AddToCorpus(const std::string& name, const std::string& bytes) {
  if (const char* folder = std::getenv("DEGUV_CORPUS"))
    CHECK_OK(WriteFileAtomically(Path(folder) / name, bytes));
}

}  // namespace deguv
