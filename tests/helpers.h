// What several C++ tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>

#include "common/config.h"
#include "common/files.h"
#include "common/noise_episode.h"
#include "common/random.h"
#include "common/status.h"

#define ASSERT_OK(status) ASSERT_EQ(absl::OkStatus(), status)

namespace deguv {

MATCHER_P(FailsSaying, words, "") {
  const absl::Status status = [&]() -> absl::Status {
    if constexpr (requires { arg.status(); }) {
      return arg.status();
    } else {
      return arg;
    }
  }();
  *result_listener << status;
  return !status.ok() && status.message().find(words) != std::string_view::npos;
}

class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directories(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  Path path_ = Path(testing::TempDir()) / absl::StrCat("deguv-", UniqueId());
};

inline Config TestConfig(const std::string& yaml = "") { return ParseConfig(yaml).value(); }

}  // namespace deguv
