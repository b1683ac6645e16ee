// Early returns for absl::Status, and short ways to make the common errors.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

#define DEGUV_PASTE_INNER(a, b) a##b
#define DEGUV_PASTE(a, b) DEGUV_PASTE_INNER(a, b)
#define ASSIGN_OR_RETURN(target, ...)                                                       \
  auto DEGUV_PASTE(result_, __LINE__) = (__VA_ARGS__);                                      \
  if (!DEGUV_PASTE(result_, __LINE__).ok()) return DEGUV_PASTE(result_, __LINE__).status(); \
  target = *std::move(DEGUV_PASTE(result_, __LINE__))

namespace deguv {

// The input is wrong in itself.
absl::Status Invalid(const auto&... words) {
  return absl::InvalidArgumentError(absl::StrCat(words...));
}

// The input does not suit the state of this machine, folder or run.
absl::Status Refused(const auto&... words) {
  return absl::FailedPreconditionError(absl::StrCat(words...));
}

// Stored data is not what was written.
absl::Status Damaged(const auto&... words) { return absl::DataLossError(absl::StrCat(words...)); }

// Puts `context` before a failure's message.
inline absl::Status Within(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> Within(std::string_view context, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return Within(context, result.status());
}

}  // namespace deguv
