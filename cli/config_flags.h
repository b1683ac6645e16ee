// Options that several commands share.
#pragma once

#include "cli/command.h"
#include "sim/tasks.h"

namespace deguv {

struct Experiment {
  Config config;
  const TaskInfo* task;
};

// --config and --set, and a flag of its own for each of the given keys.
class ConfigFlags {
 public:
  void Declare(Flags& flags, const std::vector<std::string>& keys);

  // `base` is overridden by the file, and that by the flags.
  [[nodiscard]] absl::StatusOr<Experiment> Resolve(Settings base = {}) const;

 private:
  std::string file_;
  std::vector<std::string> assignments_;
};

struct NetworkFlags {
  void Declare(Flags& flags) {
    flags.Text("--metrics", metrics,
               "Address to serve Prometheus metrics on; port 0 takes a free one");
    flags.Switch("--insecure", insecure,
                 "Allow addresses other than loopback, without encryption or authentication");
  }

  std::string metrics = "127.0.0.1:0";
  bool insecure = false;
};

}  // namespace deguv
