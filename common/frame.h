// What environments show, and what is kept of an episode.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace deguv {

// One square RGB-D picture, rows from the top.
struct Frame {
  explicit Frame(int side) : size(side), colour(3 * pixels()), depth(pixels()), geoms(pixels()) {}
  [[nodiscard]] size_t pixels() const { return static_cast<size_t>(size) * size; }

  int size;
  std::vector<uint8_t> colour;  // [3, size, size].
  std::vector<uint16_t> depth;  // Millimetres along the optical axis; 0 where unknown.
  std::vector<int32_t> geoms;  // The geom, site or other part seen, or -1. Never shown to a policy.
};

// The sizes that a task and a configuration give to experience.
struct Layout {
  [[nodiscard]] int64_t pixels() const { return static_cast<int64_t>(image_size) * image_size; }
  bool operator==(const Layout&) const = default;

  int image_size = 0;
  int action_size = 0;
  int state_size = 0;  // Numbers that the policy reads beside the pictures.
};

// T transitions between T + 1 observations.
struct Episode {
  [[nodiscard]] int transitions() const { return static_cast<int>(rewards.size()); }

  std::vector<uint8_t> colour;  // [T + 1, 3, size, size].
  std::vector<uint16_t> depth;  // [T + 1, size, size].
  std::vector<float> states;    // [T + 1, state_size].
  std::vector<float> actions;   // [T, action_size].
  std::vector<float> rewards;   // [T].
  int frames = 0;               // Control steps.
  bool terminal = false;        // False if a time limit ended it, so that values bootstrap.
  std::optional<bool> success;  // At the last step, if the task defines it.
};

}  // namespace deguv
