#include "common/console.h"

#include <unistd.h>

#include <iostream>
#include <mutex>
#include <string>

namespace deguv {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";
constexpr std::string_view kWrapOff = "\033[?7l";
constexpr std::string_view kWrapOn = "\033[?7h";

std::mutex console_mutex;
std::string progress_line;  // Guarded by console_mutex.

// Prints `lines` where the progress line was, and that again after them.
void Redraw(std::string_view lines) {
  std::cerr << absl::StrCat(kEraseLine, lines, kWrapOff, progress_line, kWrapOn);
}

}  // namespace

bool ConsoleIsTerminal() { return isatty(STDERR_FILENO) != 0; }

void PrintLine(std::string_view line) {
  const std::scoped_lock lock(console_mutex);
  if (progress_line.empty()) {
    std::cerr << absl::StrCat(line, "\n");
  } else {
    Redraw(absl::StrCat(line, "\n"));
  }
}

void ShowProgress(std::string_view line) {
  if (!ConsoleIsTerminal()) {
    if (!line.empty()) PrintLine(line);
    return;
  }
  const std::scoped_lock lock(console_mutex);
  progress_line = line;
  Redraw("");
}

}  // namespace deguv
