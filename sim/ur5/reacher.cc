// ur5/VisualReacher: bring a wrist camera close to a red disc on a screen. It simulates the robot
// experiment of the MaDi paper; docs/tasks.md says what that left open.

#include <numbers>

#include "common/status.h"
#include "sim/control/joint_speed.h"
#include "sim/effects/video.h"
#include "sim/mujoco_environment.h"
#include "sim/placement.h"
#include "sim/tasks.h"

namespace deguv {
namespace {

using Eigen::Vector3d;
using std::numbers::pi;

constexpr int kHorizon = 150;
constexpr int kPhysicsSteps = 10;  // Of 4 ms, for control at 25 Hz.
constexpr int kJoints = 5;         // The sixth holds still.
constexpr std::array kRestingAngles = {pi / 2, -2.0, 2.1, 0.1 - pi, -pi / 2, pi};
constexpr std::array<std::pair<double, double>, kJoints> kBoundsInDegrees = {
    {{50, 140}, {-120, -20}, {0, 135}, {-220, -150}, {-120, -70}}};
constexpr int kColumns = 160;  // Of the screen, and of the picture that is scored.
constexpr int kRows = 90;
constexpr double kScreenPixel = 0.0033;  // Metres: a monitor of 24 inches.
constexpr double kDiscRadius = 7 * kScreenPixel;
constexpr int kMargin = 10;
constexpr double kSparseShare = 0.015;
constexpr int kClips = 5;

// The arm stands at the origin, and the screen faces it along y.
constexpr const char* kRoom = R"(<mujoco>
  <option timestep="0.004" integrator="implicitfast"><flag contact="disable"/></option>
  <size memory="1M"/>
  <statistic extent="2"/>
  <visual><headlight ambient=".4 .4 .4" diffuse=".3 .3 .3" specular="0 0 0"/></visual>
  <asset>
    <material name="glowing" emission="1" specular="0"/>
  </asset>
  <worldbody>
    <light directional="true" dir=".2 .5 -1" diffuse=".4 .4 .4" castshadow="false"/>
    <geom type="plane" size="3 3 1" rgba=".8 .7 .55 1"/>
    <geom type="plane" size="3 3 1" pos="0 1.3 0" zaxis="0 -1 0" rgba=".6 .6 .55 1"/>
    <geom type="plane" size="3 3 1" pos="-1.3 0 0" zaxis="1 0 0" rgba=".6 .6 .55 1"/>
    <geom type="plane" size="3 3 1" pos="1.3 0 0" zaxis="-1 0 0" rgba=".6 .6 .55 1"/>
    <body name="monitor" pos="-.1 .78 .55" xyaxes="1 0 0 0 0 1">
      <geom name="screen" type="plane" size=".264 .1485 1" material="glowing" rgba="1 1 1 1"/>
      <geom type="box" size=".274 .1585 .01" pos="0 0 -.011" rgba=".08 .08 .08 1"/>
      <geom type="box" size=".03 .275 .01" pos="0 -.275 -.03" rgba=".08 .08 .08 1"/>
    </body>
    <body name="disc" mocap="true" pos="-.1 .78 .55" xyaxes="1 0 0 0 0 1">
      <geom type="cylinder" size=".0231 .0002" material="glowing" rgba="1 0 0 1"/>
    </body>
  </worldbody>
</mujoco>)";

class Reacher final : public Task {
 public:
  Reacher(const mjModel& model, bool sparse)
      : sparse_(sparse), pixel_(2 * HalfField(model.cam_fovy[0]) / kRows) {}

  void Reset(Random& random, mjData& data) override {
    std::ranges::copy(kRestingAngles, data.qpos);
    data.mocap_pos[0] += random.Uniform(-1, 1) * (kColumns / 2.0 - kMargin) * kScreenPixel;
    data.mocap_pos[2] += random.Uniform(-1, 1) * (kRows / 2.0 - kMargin) * kScreenPixel;
  }

  // The red pixels are found from the geometry, so that no mode can change the reward.
  [[nodiscard]] Outcome Score(const mjData& data) const override {
    const Eigen::Matrix3d to_camera = RotationAt(data.cam_xmat, 0).transpose();
    const Vector3d centre = to_camera * (VectorAt(data.mocap_pos, 0) - VectorAt(data.cam_xpos, 0));
    const Vector3d normal = to_camera.col(1);
    const double depth = std::max(-centre.z(), 2 * kDiscRadius);
    const Eigen::Array2d middle(kColumns / 2.0, kRows / 2.0);
    const Eigen::Array2d seen_at =
        middle + Eigen::Array2d(centre.x(), -centre.y()) / (depth * pixel_);
    const double reach = 2 * kDiscRadius / (depth * pixel_) + 1;  // Generous, in pixels.
    const Eigen::Array2i first = (seen_at - reach).max(0).min(2 * middle).cast<int>();
    const Eigen::Array2i end = (seen_at + reach).max(0).min(2 * middle).cast<int>();
    double red = 0;
    double weighted = 0;
    for (int row = first.y(); row < end.y(); ++row) {
      for (int column = first.x(); column < end.x(); ++column) {
        const Eigen::Array2d offset = Eigen::Array2d(column, row) + 0.5 - middle;
        const Vector3d ray(offset.x() * pixel_, -offset.y() * pixel_, -1);
        const double distance = centre.dot(normal) / ray.dot(normal);
        if (distance < 0 || (distance * ray - centre).norm() > kDiscRadius) continue;
        ++red;
        weighted += (0.5 - offset.abs() / (2 * middle)).prod();
      }
    }
    const bool close = red >= kSparseShare * kRows * kColumns;
    const double dense = std::min(4.0, 800 * weighted / (kRows * kColumns));
    return {.reward = static_cast<float>(sparse_ ? (close ? 1 : 0) : dense), .success = close};
  }

  [[nodiscard]] std::vector<float> Proprioception(const mjData& data) const override {
    std::vector<float> state(data.qvel, data.qvel + kJoints);
    for (int joint = 0; joint < kJoints; ++joint)
      state.push_back(data.qpos[joint] - kRestingAngles[joint]);
    return state;
  }

 private:
  const bool sparse_;
  const double pixel_;  // Its width at a depth of 1.
};

absl::StatusOr<Spec> Compose() {
  Spec scene(mj_parseXMLString(kRoom, nullptr, nullptr, 0));
  ASSIGN_OR_RETURN(const Spec arm,
                   ParseMjcf(AssetsFolder() / "menagerie/universal_robots_ur5e/ur5e.xml"));
  mjsBody* base = mjs_findBody(arm.get(), "base");
  StoreYaw(0, base->quat);
  // 5 cm above the flange, looking the way that it points.
  mjsCamera* camera = mjs_addCamera(mjs_findBody(arm.get(), "wrist_3_link"), nullptr);
  Store({0, 0.1, -0.05}, camera->pos);
  std::ranges::copy(std::array{0.0, 0.0, 1.0, -1.0}, camera->quat);
  camera->fovy = 43;
  RETURN_IF_ERROR(Attach(*scene, "world", base->element, ""));
  return scene;
}

absl::StatusOr<const Scene*> Room() { return LoadScene("ur5-reacher", Compose); }

absl::StatusOr<Mode> VideoOnScreen(int screen, const Config& config, Appearances appearances) {
  ASSIGN_OR_RETURN(Playlist playlist,
                   ChoosePlaylist(config, appearances, Published::kDmcEasy, kClips));
  Mode mode{.pictures = playlist.source};
  const auto show = [screen](Image picture, Look& look) {
    for (size_t i = 0; i < picture.rgb.size(); i += 3) {  // Only the disc is to be strongly red.
      picture.rgb[i] =
          std::min<int>(picture.rgb[i], 60 + std::max(picture.rgb[i + 1], picture.rgb[i + 2]));
    }
    look.materials[screen].texture = std::make_shared<Texture>(std::vector{std::move(picture)});
  };
  mode.effects.push_back(
      PlayVideo({.playlist = std::move(playlist), .side = 128, .horizon = kHorizon, .show = show}));
  return mode;
}

MadeEnvironment Make(const Config& config, const EnvironmentOptions& options) {
  RETURN_IF_ERROR(ReadPlacement(options, {}));
  ASSIGN_OR_RETURN(const Scene* scene, Room());
  EnvironmentParts parts(*scene);
  mjModel& model = *parts.model;
  parts.task = std::make_unique<Reacher>(model, config.reward == "sparse");
  JointSpeedSettings servos{.speed = 0.7, .acceleration = 1.4};
  for (const auto& [low, high] : kBoundsInDegrees)
    servos.bounds.emplace_back(low * pi / 180, high * pi / 180);
  servos.fence = {IdOf(model, mjOBJ_SITE, "attachment_site"),
                  {Vector3d(-0.25, 0.17, 0.37), Vector3d(0.15, 0.5, 0.63)}};
  parts.controllers.push_back(
      std::make_unique<JointSpeed>(model, Arm(model, {0, 1, 2, 3, 4, 5}), servos));
  if (options.mode == "video") {
    ASSIGN_OR_RETURN(parts.mode, VideoOnScreen(IdOf(*scene->models.visual, mjOBJ_GEOM, "screen"),
                                               config, options.appearances));
  }
  parts.aspect = static_cast<float>(kColumns) / kRows;
  parts.physics_steps = kPhysicsSteps;
  parts.up_to_date = true;
  return MakeMujocoEnvironment(std::move(parts), config, options);
}

}  // namespace

TaskInfo ReacherTask() {
  return {
      .name = "ur5/VisualReacher",
      .description = "A UR5e brings its wrist camera to a red disc on a screen",
      .modes = {"train", "video"},
      .horizon = kHorizon,
      .proprioception = 2 * kJoints,
      .settings =
          {.always = "{setup: ur5, action_repeat: 1, command_history: true, depth_centre: 0.5, "
                     "eval_every: 4500}",
           .quick = "{frames: 45000, episode_frames: 0, long_episode_every: 0, credit_window: 600, "
                    "discount: 0.97, strong_augmentation: jitter, overlay_weight: 0.5}"},
      .action_size = [](const Config&) { return kJoints; },
      .make = Make,
      .scene = Room};
}

}  // namespace deguv
