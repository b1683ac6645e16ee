// Messages to the user, on standard error. Thread-safe.
#pragma once

#include <string_view>

#include "absl/strings/str_cat.h"

namespace deguv {

bool ConsoleIsTerminal();

void PrintLine(std::string_view line);

void Log(const auto&... words) { PrintLine(absl::StrCat(words...)); }

// On a terminal, replaces the previous progress line and stays below other messages; an empty
// line removes it. Elsewhere it is an ordinary line.
void ShowProgress(std::string_view line);

}  // namespace deguv
