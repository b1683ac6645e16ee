// Prints the positions and velocities of a thousand of a task's resets, one to a line.

#include <iostream>

#include "absl/log/check.h"
#include "absl/strings/str_join.h"
#include "sim/tasks.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  CHECK_EQ(argc, 2);
  const auto environment = deguv::FindTask(argv[1]).value()->make({}, {}).value();
  for (int seed = 0; seed < 1000; ++seed) {
    CHECK_OK(environment->Reset(seed, 0));
    std::cout << absl::StrJoin(environment->Positions(), " ") << ' '
              << absl::StrJoin(environment->Velocities(), " ") << '\n';
  }
}
