#include "sweep/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "common/status.h"

namespace deguv {
namespace {

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

absl::StatusOr<pid_t> Spawn(const std::vector<std::string>& command, const ChildOptions& options,
                            int output) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup release = [&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  };
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!options.log.empty())
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, options.log.c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, 0666);
  sigset_t none;  // This process blocks the signals that stop it.
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::vector<std::string> environment = options.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const auto replaces = [&](const std::string& own) {
      return std::string_view(*entry).starts_with(own.substr(0, own.find('=') + 1));
    };
    if (std::ranges::none_of(options.environment, replaces)) environment.emplace_back(*entry);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, &attributes,
                                 Pointers(command).data(), Pointers(environment).data());
  if (error != 0) return absl::ErrnoToStatus(error, "cannot run " + command[0]);
  return child;
}

}  // namespace

absl::StatusOr<std::string> RunChild(const std::vector<std::string>& command,
                                     const std::stop_token& stop, const ChildOptions& options) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
  const absl::Cleanup close_pipe = [&] { close(ends[0]); };
  const absl::StatusOr<pid_t> child = Spawn(command, options, ends[1]);
  close(ends[1]);
  RETURN_IF_ERROR(child.status());
  std::string output;
  {
    const std::stop_callback forward(stop, [&] { kill(*child, SIGTERM); });
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = read(ends[0], buffer.data(), buffer.size())) > 0;)
      output.append(buffer.data(), count);
  }
  int status = 0;
  waitpid(*child, &status, 0);
  if (stop.stop_requested()) return absl::CancelledError("stopped");
  if (status == 0) return output;
  return absl::InternalError(WIFEXITED(status)
                                 ? absl::StrCat("exit status ", WEXITSTATUS(status))
                                 : absl::StrCat("ended by signal ", WTERMSIG(status)));
}

std::string OwnProgram() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace deguv
