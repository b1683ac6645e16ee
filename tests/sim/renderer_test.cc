#include "sim/render/renderer.h"

#include "sim/model.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

// A camera 2 m above a floor, looking down with a 90 degree view, and no headlight.
class Studio {
 public:
  explicit Studio(const std::string& world) {
    const std::string xml = absl::StrCat(
        R"(<mujoco><visual><headlight active="0"/></visual><worldbody><camera pos="0 0 2" fovy="90"/>
        <geom type="plane" size="1.5 1.5 1" rgba="1 0.5 0 1"/>)",
        world, "</worldbody></mujoco>");
    const Spec spec(mj_parseXMLString(xml.c_str(), nullptr, nullptr, 0));
    model.reset(mj_compile(spec.get(), nullptr));
    data.reset(mj_makeData(model.get()));
    mj_forward(model.get(), data.get());
  }

  [[nodiscard]] Frame Draw(int size, bool blend_depth = false) const {
    const Geometry geometry(*model);
    Frame frame(size);
    Renderer(geometry, {.blend_depth = blend_depth}).Render(*data, LookOf(*model), frame);
    return frame;
  }

  Model model;
  Data data;
};

TEST(RendererTest, DepthIsAlongTheAxisAndUnknownWhereNothingIsHit) {
  for (const int size : {9, 32, 85}) {
    const Frame frame =
        Studio(R"(<geom type="box" size="0.3 0.3 0.25" pos="0 0 0.25"/>)").Draw(size);
    const int centre = size / 2 * size + size / 2;
    const int aside = centre + size * 3 / 10;
    EXPECT_EQ(std::tuple(frame.depth[centre], frame.depth[aside], frame.depth[0]),
              std::tuple(1500, 2000, 0));
    EXPECT_EQ(std::tuple(frame.geoms[centre], frame.geoms[aside], frame.geoms[0]),
              std::tuple(1, 0, -1));
  }
}

TEST(RendererTest, LightsFollowLambertAndCastShadows) {
  const Frame frame =
      Studio(
          R"(<light directional="true" dir="0.6 0 -0.8" diffuse="0.5 0.5 0.5" ambient="0.2 0.2 0.2" specular="0 0 0"/>
      <body pos="0 0 1"><freejoint/><geom size="0.2"/></body>)")
          .Draw(40);
  const auto red_at = [&](double x) {
    return frame.colour[20 * 40 + static_cast<int>(20 + 10 * x)];
  };
  EXPECT_NEAR(red_at(-0.75), 255 * (0.2 + 0.5 * 0.8), 1);
  EXPECT_EQ(red_at(0.75), 0);  // As in MuJoCo's OpenGL, the light's ambient part is shadowed too.
  EXPECT_NEAR(frame.colour[frame.pixels() + 812], 255 * 0.5 * 0.6, 1);
}

TEST(RendererTest, EdgesBlendColourButDepthOnlyIfAsked) {
  // The box's edge runs down the middle of column 4 of 9.
  const Studio studio(R"(<light directional="true" diffuse="1 1 1" specular="0 0 0"/>
      <geom type="box" size="1 1 0.001" pos="1 0 0.999" rgba="0 0 0 1"/>)");
  constexpr int kEdge = 4 * 9 + 4;
  EXPECT_NEAR(studio.Draw(9).colour[kEdge], 127.5, 1);
  EXPECT_THAT(studio.Draw(9).depth[kEdge], testing::AnyOf(1000, 2000));
  EXPECT_EQ(studio.Draw(9, /*blend_depth=*/true).depth[kEdge], 1500);
}

TEST(RendererTest, ACameraSeesOutOfItsHousingAndThroughGlass) {
  const std::string light =
      R"(<light directional="true" castshadow="false" diffuse="1 1 1" specular="0 0 0"/>)";
  const Frame housed = Studio(light + R"(<geom size="0.3" pos="0 0 2"/>)").Draw(9);
  EXPECT_EQ(std::tuple(housed.depth[40], housed.colour[40]), std::tuple(2000, 255));
  const Frame glazed =
      Studio(light + R"(<geom type="box" size="1 1 0.1" pos="0 0 1" rgba="0 0 0 0.5"/>)").Draw(9);
  EXPECT_EQ(glazed.depth[40], 2000);
  EXPECT_NEAR(glazed.colour[40], 255 * 0.25, 2);
}

TEST(RendererTest, MovingShapesAreWhereMujocosOwnRaysFindThem) {
  Random random(1);
  for (const char* type : {"sphere", "capsule", "ellipsoid", "cylinder", "box"}) {
    for (int trial = 0; trial < 4; ++trial) {
      const auto three = [&](double low, double high) {
        return absl::StrCat(random.Uniform(low, high), " ", random.Uniform(low, high), " ",
                            random.Uniform(low, high));
      };
      const Studio studio(absl::StrCat("<body pos='", three(0, 1), "' euler='", three(0, 180),
                                       "'><freejoint/><geom type='", type, "' size='",
                                       three(0.2, 0.6), "'/></body>"));
      constexpr int kSize = 96;
      const Frame frame = studio.Draw(kSize);
      int seen = 0;
      int agreed = 0;
      for (int i = 0; i < kSize * kSize; ++i) {
        const auto centre = [](int at) { return (2 * at + 1.0) / kSize - 1; };
        const std::array<mjtNum, 3> ray = {centre(i % kSize), -centre(i / kSize), -1};
        int geom = -1;
        const double depth = mj_ray(studio.model.get(), studio.data.get(), studio.data->cam_xpos,
                                    ray.data(), nullptr, true, -1, &geom, nullptr);
        if (geom != 1 && frame.geoms[i] != 1) continue;
        ++seen;
        agreed += frame.geoms[i] == geom && std::abs(frame.depth[i] / 1000.0 - depth) < 0.02 * depth
                      ? 1
                      : 0;
      }
      EXPECT_GT(agreed, 0.8 * seen) << type << trial;
    }
  }
}

}  // namespace
}  // namespace deguv
