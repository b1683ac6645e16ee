// What actors and evaluators step.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/frame.h"
#include "common/rig.h"

namespace deguv {

inline constexpr int kScenesPerMode = 10;
inline constexpr const char* kBuiltIn = "built-in";

// The two sets share no texture and no background, so that tuning never sees what is scored.
enum class Appearances : uint8_t { kTest, kValidation };

// Values that replace what an environment would draw when it is made, such as a cube's size.
using Placement = std::map<std::string, std::vector<double>>;

struct EnvironmentOptions {
  std::string mode = "train";
  Appearances appearances = Appearances::kTest;
  uint64_t seed = 0;  // Of what is drawn once per environment.
  Placement placement;
  bool training = false;  // Whether the configuration's noise and randomisation apply.
};

struct Outcome {
  float reward = 0;
  std::optional<bool> success;  // Absent if the task defines none.
  bool terminal = false;        // The task itself has ended. Time limits are the caller's.
  bool truncated = false;       // A time limit of its own has ended it.
  bool diverged = false;        // The simulation blew up; nothing else here means anything.
};

// What a pixel shows, for scoring masks. The robot is the moving bodies of a mechanism that has
// actuators, and the objects are all else that moves. A task may tell its robot's gripper apart.
enum class Subject : uint8_t { kBackground, kRobot, kObject, kGripper };

// In the world.
struct HandPose {
  std::array<double, 3> position;
  std::array<double, 9> rotation;  // By rows.
};

// Not thread-safe, but separate environments may run on separate threads.
class Environment {
 public:
  virtual ~Environment() = default;

  // The seed fixes the starting state, whatever the mode. The scene, counted round and round, picks
  // the mode's textures and clip. Fails only if those cannot be read.
  virtual absl::Status Reset(uint64_t seed, int scene) = 0;

  // One control step. Actions are clipped to [-1, 1].
  virtual Outcome Step(std::span<const float> action) = 0;

  // The frame has the configuration's size.
  virtual void Render(Frame& frame) = 0;

  // The episode is over, and nothing more is wanted of it.
  virtual void End() {}

  // As much as is known without measuring; see Survey. Call it after Reset.
  [[nodiscard]] virtual Rig Describe() const { return {}; }
  // One for each shift among the actions.
  [[nodiscard]] virtual std::vector<HandPose> Hands() const { return {}; }

  // What the controllers have summed from past actions, such as a gripper's command. Holds
  // nothing that was measured.
  [[nodiscard]] virtual std::vector<float> SummedCommands() const { return {}; }

  // The robot's own state, if the task lets a policy read it.
  [[nodiscard]] virtual std::vector<float> Proprioception() const { return {}; }

  // By the ids of Frame::geoms. Any other id is background.
  [[nodiscard]] virtual std::vector<Subject> Subjects() const = 0;

  // Names the set that the mode's textures, colours and videos come from.
  [[nodiscard]] virtual std::string pictures() const { return kBuiltIn; }

  // The generalised coordinates. Setting them, after Reset, starts the episode there at rest.
  [[nodiscard]] virtual std::vector<double> Positions() const = 0;
  virtual void SetPositions(std::span<const double> positions) = 0;
  [[nodiscard]] virtual std::vector<double> Velocities() const { return {}; }
};

}  // namespace deguv
