// What several C++ tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>

#include "common/config.h"
#include "common/files.h"
#include "common/frame.h"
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

inline Episode RandomEpisode(const Layout& layout, int transitions, uint64_t seed) {
  Random random(seed);
  const auto fill = [&](auto& values, int64_t count, double high) {
    values.resize(count);
    for (auto& value : values) value = random.Uniform(0, high);
  };
  Episode episode{.frames = 2 * transitions};
  fill(episode.colour, layout.pixels() * 3 * (transitions + 1), 256);
  fill(episode.depth, layout.pixels() * (transitions + 1), 65536);
  fill(episode.states, int64_t{layout.state_size} * (transitions + 1), 1);
  fill(episode.actions, int64_t{layout.action_size} * transitions, 1);
  fill(episode.rewards, transitions, 1);
  return episode;
}

}  // namespace deguv
