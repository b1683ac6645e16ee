#include "ros/driver.h"

#include <cmath>
#include <cstring>

#include "tests/helpers.h"

namespace deguv::ros {
namespace {

using namespace std::chrono_literals;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

constexpr int kSize = 8;
constexpr nanoseconds kPeriod = 50ms, kFrame = 33ms;
constexpr std::array kAction = {0.6F, 0.0F, -0.8F, 0.0F, 1.0F, 0.0F, 1.0F};

struct SteadySession final : Session {
  [[nodiscard]] absl::Status Run(const Buffers& buffers) const override {
    std::memcpy(buffers.at("action").data(), kAction.data(), sizeof(kAction));
    return absl::OkStatus();
  }
};

struct Recorder final : Graph {
  Inbox Take(nanoseconds /*wait*/) override { return {}; }
  void SendTwist(const Twist& twist) override { twists.push_back(twist); }
  void SendDeltaPose(const Twist& /*twist*/, double seconds) override { decisions += seconds > 0; }
  void SendGripper(double closure) override { closures.push_back(closure); }
  void SendMasked(const std::vector<uint8_t>& /*rgb*/, int /*size*/,
                  nanoseconds /*stamp*/) override {
    ++masks;
  }

  [[nodiscard]] bool moving() const { return !twists.empty() && twists.back().linear[0] != 0; }

  std::vector<Twist> twists;
  std::vector<double> closures;
  int decisions = 0, masks = 0;
};

Inbox Pictures(nanoseconds colour_stamp, nanoseconds depth_stamp) {
  static const std::string kBytes(size_t{3} * kSize * kSize, 4);  // As depth, about a metre.
  const std::string_view bytes = kBytes;
  return {{{colour_stamp, {"rgb8", kSize, kSize, 0, bytes}}},
          {{depth_stamp, {"16UC1", kSize, kSize, 0, bytes.substr(0, size_t{2} * kSize * kSize)}}}};
}

class DriverTest : public testing::Test {
 protected:
  void SetUp() override { Start({.speed = 1, .turning = 10}); }

  void Start(const Limits& limits) {
    driver_.emplace(policy_, policy_.card.framing(), limits, graph_);
    graph_ = {};
  }
  void Give(const Inbox& inbox) { wake_ = now_ + driver_->Step(inbox, {now_, now_}); }
  // Calls the driver only when it has asked to be called.
  void Wait(nanoseconds time) {
    const nanoseconds end = now_ + time;
    while ((now_ = std::min(wake_, end)) < end) Give({});
  }
  void Film(nanoseconds time) {
    for (const nanoseconds end = now_ + time; now_ < end; Wait(kFrame)) Give(Pictures(now_, now_));
  }
  void Drive(nanoseconds time) {
    Give({.enable = {true}});
    Film(time);
    ASSERT_TRUE(graph_.moving());
  }

  const ExportedPolicy policy_{
      {.image_size = kSize,
       .frame_stack = 1,
       .action_repeat = 2,
       .reads_depth = true,
       .rig = {20,
               {.typical_depth = 1},
               {{"shift", 3, 0.05, 0.25}, {"turn", 3, 0.5, 2}, {"gripper", 1, 0, 2.5}}}},
      std::make_unique<SteadySession>()};
  Recorder graph_;
  std::optional<Driver> driver_;
  nanoseconds now_ = 100s, wake_ = now_;
};

TEST_F(DriverTest, NothingButTheMaskIsSentUntilMotionIsEnabled) {
  Film(1s);
  EXPECT_TRUE(graph_.twists.empty() && graph_.closures.empty());
  EXPECT_NEAR(graph_.masks, 10, 1);
}

TEST_F(DriverTest, CommandsHaveTrainingsRateAndItsMeasuredSpeeds) {
  Drive(10s);
  EXPECT_NEAR(graph_.decisions, 100, 1);
  EXPECT_THAT(graph_.twists.back().linear, Pointwise(DoubleNear(1e-6), {0.15, 0.0, -0.2}));
  EXPECT_THAT(graph_.twists.back().angular, ElementsAre(0, 2, 0));
  graph_.closures.resize(3);
  EXPECT_THAT(graph_.closures, ElementsAre(0.75, 1, 1));
}

TEST_F(DriverTest, LimitsKeepTheDirection) {
  Start({.speed = 0.1, .turning = 0.5});
  Drive(1s);
  EXPECT_THAT(graph_.twists.back().linear, Pointwise(DoubleNear(1e-6), {0.06, 0.0, -0.08}));
  EXPECT_THAT(graph_.twists.back().angular, ElementsAre(0, 0.5, 0));
}

TEST_F(DriverTest, WheneverTheCameraIsCutTheArmStopsWithinTwoPeriods) {
  Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    Drive(kFrame * (1 + random.Below(20)));
    Wait(2 * kPeriod - kFrame);
    EXPECT_FALSE(graph_.moving());
    Wait(1ms * random.Below(2000));
  }
}

TEST_F(DriverTest, AShortGapIsRiddenOutButALongOneNeedsEnablingAgain) {
  Drive(1s);
  Wait(500ms);
  Film(kFrame);
  EXPECT_TRUE(graph_.moving());
  Wait(1100ms);
  Film(1s);
  EXPECT_FALSE(graph_.moving());
  Drive(kFrame);
}

TEST_F(DriverTest, StaleRepeatedUnpairedAndBadPicturesAllStopTheArm) {
  const std::vector<std::function<Inbox(nanoseconds)>> faults = {
      [&](nanoseconds last) { return Pictures(last, last); },
      [&](nanoseconds /*last*/) { return Pictures(now_ - 2s, now_ - 2s); },
      [&](nanoseconds /*last*/) { return Pictures(now_, now_ + 16ms); },
      [&](nanoseconds /*last*/) { return Inbox{.colour = Pictures(now_, now_).colour}; },
      [&](nanoseconds /*last*/) {
        Inbox inbox = Pictures(now_, now_);
        inbox.depth[0].plane.encoding = "mono8";
        return inbox;
      }};
  for (const auto& fault : faults) {
    Drive(1s);
    const nanoseconds last = now_ - kFrame;
    const int decisions = graph_.decisions;
    for (int i = 0; i < 3; ++i, Wait(kFrame)) Give(fault(last));
    EXPECT_FALSE(graph_.moving());
    EXPECT_EQ(graph_.decisions, decisions);
    Wait(3s);
  }
}

TEST_F(DriverTest, DisablingAndLeavingBothStopTheArm) {
  Drive(1s);
  Give({.enable = {false}});
  EXPECT_FALSE(graph_.moving());
  Drive(1s);
  driver_.reset();
  EXPECT_FALSE(graph_.moving());
}

TEST(PairingTest, TheNewestMatchIsTakenOnceWhicheverHalfComesFirst) {
  Pairing pairing(/*with_depth=*/true);
  for (const nanoseconds stamp : {0ms, 33ms, 66ms})
    EXPECT_FALSE(pairing.Add({.colour = Pictures(stamp, stamp).colour}));
  EXPECT_EQ(pairing.Lack(), "no new depth picture has come");
  const Pair pair = pairing.Add({.depth = Pictures(0ms, 36ms).depth}).value_or(Pair());
  EXPECT_EQ(pair.colour.stamp, 33ms);
  EXPECT_FALSE(pairing.Add(Pictures(0ms, 0ms)));
  EXPECT_TRUE(pairing.Add({.depth = Pictures(0ms, 66ms).depth}));
}

}  // namespace
}  // namespace deguv::ros
