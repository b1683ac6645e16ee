#include "media/shot.h"

#include <cmath>
#include <numbers>

#include "tests/helpers.h"

namespace deguv {
namespace {

using testing::Each;

constexpr int kSize = 16;
const Framing kFraming{.camera = {.vertical_fov = 45, .typical_depth = 1}, .needs_depth = true};

template <typename T>
std::string_view BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

struct Camera {
  Camera(int width, int height)
      : width(width),
        height(height),
        colour(size_t{3} * width * height),
        depth(colour.size() / 3, 1000) {}

  [[nodiscard]] Shot shot() const {
    return {{"rgb8", width, height, 0, BytesOf(colour)},
            Plane{"16UC1", width, height, 0, BytesOf(depth)}};
  }

  int width, height;
  std::vector<uint8_t> colour;
  std::vector<uint16_t> depth;
};

Frame Fitted(const Shot& shot, const Framing& framing = kFraming) {
  Frame frame(kSize);
  EXPECT_EQ(Fit(shot, framing, frame), absl::OkStatus());
  return frame;
}

TEST(ShotTest, AnyLensGivesThePixelsThatTheTrainingCameraWouldHave) {
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    Camera camera(200 + random.Below(100), 150 + random.Below(40));
    const Intrinsics lens{random.Uniform(90, 160), random.Uniform(90, 160),
                          camera.width / 2.0 + random.Uniform(-5, 5),
                          camera.height / 2.0 + random.Uniform(-5, 5)};
    // Red and green tell each ray's slope.
    for (int y = 0, at = 0; y < camera.height; ++y) {
      for (int x = 0; x < camera.width; ++x, at += 3) {
        camera.colour[at] =
            std::lround(std::clamp(128 + 250 * (x - lens.cx) / lens.fx, 0.0, 255.0));
        camera.colour[at + 1] =
            std::lround(std::clamp(128 + 250 * (y - lens.cy) / lens.fy, 0.0, 255.0));
      }
    }
    Shot shot = camera.shot();
    shot.intrinsics = lens;
    const Frame frame = Fitted(shot);
    for (int i = 0; i < kSize; ++i) {
      const double slope =
          (2 * (i + 0.5) / kSize - 1) * (std::numbers::sqrt2 - 1);  // tan 22.5 degrees.
      EXPECT_NEAR(frame.colour[i], 128 + 250 * slope, 1);
      EXPECT_NEAR(frame.colour[kSize * (kSize + i)], 128 + 250 * slope, 1);
    }
  }
}

TEST(ShotTest, EveryEncodingOfAPictureGivesTheSameFrame) {
  constexpr int kWidth = 61, kHeight = 47, kPadding = 5;
  Camera camera(kWidth, kHeight);
  Random random(2);
  std::vector<uint8_t> bgr;
  std::vector<float> metres;
  for (size_t i = 0; i < camera.depth.size(); ++i) {
    for (int c = 0; c < 3; ++c) camera.colour[3 * i + c] = random.Below(256);
    for (int c = 2; c >= 0; --c) bgr.push_back(camera.colour[3 * i + c]);
    camera.depth[i] = 125 * random.Below(16);
    const std::array unknown = {NAN, INFINITY, -INFINITY, 0.0F};
    metres.push_back(camera.depth[i] > 0 ? camera.depth[i] / 1000.0F : unknown[i % 4]);
    if (i % kWidth < kWidth - 1) continue;
    bgr.resize(bgr.size() + kPadding, 255);
    metres.push_back(9);
  }
  const Frame plain = Fitted(camera.shot());
  const Frame other =
      Fitted({{"BGR8", kWidth, kHeight, 3 * kWidth + kPadding, BytesOf(bgr)},
              Plane{"32fc1", kWidth, kHeight, int64_t{4} * (kWidth + 1), BytesOf(metres)}});
  EXPECT_EQ(plain.colour, other.colour);
  EXPECT_EQ(plain.depth, other.depth);
}

TEST(ShotTest, HolesNeverPullDepthNearer) {
  Camera camera(160, 120);
  Random random(3);
  for (uint16_t& depth : camera.depth) depth = random.Below(2) * 1200;
  for (const bool blend : {false, true}) {
    Framing framing = kFraming;
    framing.blend_depth = blend;
    framing.depth_offset = 0.03;
    EXPECT_THAT(Fitted(camera.shot(), framing).depth, Each(1170));
  }
}

TEST(ShotTest, ANarrowHoleTakesItsFartherSideAndAWideOneStays) {
  Camera camera(2 * kSize, 2 * kSize);
  const std::vector<uint16_t> row = {900, 0, 1400, 0, 0, 800, 0, 0, 0, 800, 1, 2, 3, 700, 700, 0};
  for (size_t i = 0; i < camera.depth.size(); ++i) camera.depth[i] = row[i / 2 % kSize];
  EXPECT_THAT(
      std::span<const uint16_t>(Fitted(camera.shot()).depth).first(kSize),
      testing::ElementsAre(900, 1400, 1400, 1400, 1400, 800, 0, 0, 0, 800, 1, 2, 3, 700, 700, 0));
}

TEST(ShotTest, BadPicturesAreRefusedByTheirCause) {
  const Camera camera(64, 48);
  const auto fit = [&](const auto& change) {
    Shot shot = camera.shot();
    change(shot);
    Frame frame(kSize);
    return Fit(shot, kFraming, frame);
  };
  EXPECT_THAT(fit([](Shot& s) { s.colour.encoding = "yuv422"; }), FailsSaying("'yuv422'"));
  EXPECT_THAT(fit([](Shot& s) { s.colour.bytes.remove_suffix(1); }), FailsSaying("9215 bytes"));
  EXPECT_THAT(fit([](Shot& s) { s.colour.width = 1 << 30; }), FailsSaying("from 1 to 4096"));
  EXPECT_THAT(fit([](Shot& s) { s.colour.step = 100; }), FailsSaying("its step is 100"));
  EXPECT_THAT(fit([](Shot& s) { s.depth.reset(); }), FailsSaying("needs a depth"));
  EXPECT_THAT(fit([](Shot& s) { s.depth->width = 32; }), FailsSaying("align it"));
  EXPECT_THAT(fit([](Shot& s) { s.depth->big_endian = true; }), FailsSaying("big-endian"));
  EXPECT_THAT(fit([](Shot& s) { s.intrinsics = {{NAN, 50, 32, 24}}; }), FailsSaying("finite"));
  EXPECT_THAT(fit([](Shot& s) { s.intrinsics = {{615, 615, 320, 240}}; }),
              FailsSaying("too little"));
  EXPECT_THAT(fit([](Shot& s) { s = {{"rgb8", 8, 8, 0, s.colour.bytes.substr(0, 192)}}; }),
              FailsSaying("it needs 16 x 16"));
  for (const auto& [value, words] : {std::pair(0, "every pixel"), {1, "unit"}, {10'000, "unit"}}) {
    const std::vector<uint16_t> depth(camera.depth.size(), value);
    EXPECT_THAT(fit([&](Shot& s) { s.depth->bytes = BytesOf(depth); }), FailsSaying(words));
  }
}

}  // namespace
}  // namespace deguv
