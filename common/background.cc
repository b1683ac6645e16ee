#include "common/background.h"

#include <utility>

#include "common/console.h"

namespace deguv {
namespace {

absl::Status RunCatching(const Background::Job& job) {
  try {
    return job();
  } catch (const std::exception& error) {
    Log(error.what());
    return absl::InternalError(error.what());
  }
}

}  // namespace

Background::Background() : thread_([this](const std::stop_token& stop) { Work(stop); }) {}

void Background::Submit(Job job) {
  const std::scoped_lock lock(mutex_);
  next_.swap(job);
  changed_.notify_all();
}

absl::Status Background::Finish() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !next_ && !busy_; });
  return result_;
}

void Background::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return next_ != nullptr; }) && !stop.stop_requested()) {
    Job job = std::exchange(next_, nullptr);
    busy_ = true;
    lock.unlock();
    const absl::Status result = RunCatching(std::exchange(job, nullptr));
    lock.lock();
    result_ = result;
    busy_ = false;
    changed_.notify_all();
  }
}

}  // namespace deguv
