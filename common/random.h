// Seeded random numbers on the host. The learner's update draws on its device: see ops/random.h.
#pragma once

#include <cstdint>
#include <random>

namespace deguv {

// Keeps apart the streams that one seed gives. The values are part of what a seed means.
enum class Stream : uint8_t {
  kTrainingEnvironment,
  kTrainingEpisode,
  kExploration,
  kTestEpisode,
  kValidationEpisode,
  kPlacement,
  kReset,
  kAppearance,
  kBackground,
  kOverlay,
  kWeights,
  kBatch,
  kAugmentation,
  kActionNoise,
  kShift,
  kRotation,
  kDynamics,
  kPalette,
  kCrop,
  kFork,
  kFill,
};

// A seed that is independent of those for any other arguments. Mixes as SplitMix64 does.
constexpr uint64_t DeriveSeed(uint64_t seed, Stream stream, uint64_t index = 0) {
  for (const uint64_t word : {uint64_t{0}, static_cast<uint64_t>(stream), index}) {
    seed = (seed ^ word) + 0x9e3779b97f4a7c15;
    seed = (seed ^ (seed >> 30)) * 0xbf58476d1ce4e5b9;
    seed = (seed ^ (seed >> 27)) * 0x94d049bb133111eb;
    seed ^= seed >> 31;
  }
  return seed;
}

// Names a run or an incarnation of a process. Never zero, and not reproducible.
inline uint64_t UniqueId() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(1)(device);
}

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  double Uniform(double low = 0, double high = 1) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  double Normal() { return normal_(engine_); }
  int Below(int count) { return std::uniform_int_distribution(0, count - 1)(engine_); }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

}  // namespace deguv
