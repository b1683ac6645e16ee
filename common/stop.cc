#include "common/stop.h"

#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

#include "absl/time/clock.h"

namespace deguv {

std::stop_token StopOnSignal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([signals, source] {
    int signal = 0;
    sigwait(&signals, &signal);
    source.request_stop();
    // Wrappers such as timeout(1) deliver one request twice: to the process and to its group.
    const absl::Time echo_ends = absl::Now() + absl::Milliseconds(500);
    while (absl::Now() < echo_ends) sigwait(&signals, &signal);
    _exit(1);
  }).detach();
  return source.get_token();
}

bool Sleep(absl::Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, absl::ToChronoNanoseconds(duration),
                                         [] { return false; });
  return !stop.stop_requested();
}

bool Every::Due() {
  const absl::Time now = absl::Now();
  if (now - last_ < period_) return false;
  last_ = now;
  return true;
}

}  // namespace deguv
