#include "sim/mujoco_environment.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "common/status.h"
#include "sim/dynamics.h"
#include "sim/effects/camera.h"
#include "sim/effects/depth_noise.h"
#include "sim/real_time.h"
#include "sim/render/renderer.h"

namespace deguv {
namespace {

// The root bodies of the mechanisms that actuators drive.
std::set<int> DrivenRoots(const mjModel& model) {
  const Data data(mj_makeData(&model));
  mj_fwdPosition(&model, data.get());
  std::set<int> roots;
  for (int i = 0; i < model.nu; ++i) {
    for (const int dof :
         std::span(data->moment_colind + data->moment_rowadr[i], data->moment_rownnz[i]))
      roots.insert(model.body_rootid[model.dof_bodyid[dof]]);
  }
  return roots;
}

class MujocoEnvironment final : public Environment {
 public:
  MujocoEnvironment(EnvironmentParts parts, const Config& config, bool training)
      : parts_(std::move(parts)),
        data_(mj_makeData(model())),
        renderer_(parts_.scene.geometry, {parts_.camera, parts_.aspect, config.blend_depth}),
        longest_delay_(training ? std::lround(config.latency / model()->opt.timestep) : 0) {
    if (config.real_time) clock_.emplace(model()->opt.timestep, parts_.physics_steps);
    if (!training) return;
    if (config.dynamics_spread > 0) dynamics_.emplace(*model(), config.dynamics_spread);
    auto& effects = parts_.mode.effects;
    if (config.camera_shift + config.camera_turn + config.camera_zoom > 0)
      effects.push_back(
          MisplaceCamera(config.camera_shift, config.camera_turn, config.camera_zoom));
    if (config.depth_noise > 0) effects.push_back(AddDepthNoise(config.depth_noise));
  }

  absl::Status Reset(uint64_t seed, int scene) override {
    Random varied(DeriveSeed(seed, Stream::kDynamics));
    delay_ = varied.Below(longest_delay_ + 1);
    if (dynamics_) dynamics_->Draw(varied, *parts_.model, *data_);
    mj_resetData(model(), data_.get());
    Random physical(DeriveSeed(seed, Stream::kReset));
    parts_.task->Reset(physical, *data_);
    Start();

    Random visual(DeriveSeed(seed, Stream::kAppearance));
    look_ = parts_.look;
    for (const auto& effect : parts_.mode.effects)
      RETURN_IF_ERROR(effect->Reset({visual, scene, *model(), *data_, parts_.camera}, look_));
    if (clock_) clock_->Start();
    return absl::OkStatus();
  }

  Outcome Step(std::span<const float> action) override {
    const auto [late, steps] = clock_ ? clock_->Plan() : RealTime::Steps{0, parts_.physics_steps};
    commands_.push_back({tick_ + late + delay_, {action.begin(), action.end()}});
    for (float& value : commands_.back().action) value = std::clamp(value, -1.0F, 1.0F);
    for (int i = 0; i < steps; ++i) StepPhysics();
    if (parts_.up_to_date) Prepare();
    for (const auto& effect : parts_.mode.effects) effect->Step(look_);
    Outcome outcome = parts_.task->Score(*data_);
    outcome.diverged = Diverged() || !std::isfinite(outcome.reward);
    if (clock_) clock_->Wait();
    return outcome;
  }

  void Render(Frame& frame) override {
    for (const auto& effect : parts_.mode.effects) effect->Prepare(look_);
    renderer_.Render(*data_, look_, frame);
    for (const auto& effect : parts_.mode.effects) effect->Develop(renderer_.view(), frame);
  }

  [[nodiscard]] Rig Describe() const override {
    const ptrdiff_t id = parts_.camera;
    Rig rig{.control_rate = 1 / (model()->opt.timestep * parts_.physics_steps),
            .camera = {.vertical_fov = model()->cam_fovy[id],
                       .aspect = parts_.aspect,
                       .moves = Moves(*model(), model()->cam_bodyid[id])}};
    Store(VectorAt(data_->cam_xpos, id), rig.camera.position.data());
    mju_mat2Quat(rig.camera.orientation.data(), data_->cam_xmat + 9 * id);
    for (const auto& controller : parts_.controllers)
      std::ranges::copy(controller->Parts(), std::back_inserter(rig.actions));
    return rig;
  }

  [[nodiscard]] std::vector<HandPose> Hands() const override {
    std::vector<HandPose> hands;
    for (const auto& controller : parts_.controllers) {
      const ptrdiff_t site = controller->hand();
      if (site < 0) continue;
      HandPose& hand = hands.emplace_back();
      Store(VectorAt(data_->site_xpos, site), hand.position.data());
      std::copy_n(data_->site_xmat + 9 * site, 9, hand.rotation.begin());
    }
    return hands;
  }

  [[nodiscard]] std::vector<float> SummedCommands() const override {
    std::vector<float> all;
    for (const auto& controller : parts_.controllers)
      std::ranges::copy(controller->SummedCommands(), std::back_inserter(all));
    return all;
  }

  [[nodiscard]] std::vector<float> Proprioception() const override {
    return parts_.task->Proprioception(*data_);
  }

  [[nodiscard]] std::vector<Subject> Subjects() const override {
    const std::set<int> robots = DrivenRoots(*model());
    std::vector<Subject> subjects;
    for (const Part& part : PartsOf(*parts_.scene.models.visual)) {
      const bool robot = robots.contains(model()->body_rootid[part.body]) &&
                         std::ranges::count(parts_.held_objects, part.body) == 0;
      const bool gripper = std::ranges::count(parts_.gripper_bodies, part.body) > 0;
      subjects.push_back(!Moves(*model(), part.body) ? Subject::kBackground
                         : gripper                   ? Subject::kGripper
                         : robot                     ? Subject::kRobot
                                                     : Subject::kObject);
    }
    return subjects;
  }

  [[nodiscard]] std::string pictures() const override { return parts_.mode.pictures; }

  [[nodiscard]] std::vector<double> Positions() const override {
    return {data_->qpos, data_->qpos + model()->nq};
  }

  [[nodiscard]] std::vector<double> Velocities() const override {
    return {data_->qvel, data_->qvel + model()->nv};
  }

  void SetPositions(std::span<const double> positions) override {
    std::ranges::copy(positions, data_->qpos);
    std::fill_n(data_->qvel, model()->nv, 0);
    Start();
  }

 private:
  struct Command {
    int64_t due;
    std::vector<float> action;
  };

  [[nodiscard]] const mjModel* model() const { return parts_.model.get(); }

  void Start() {
    mj_forward(model(), data_.get());
    for (const auto& controller : parts_.controllers) controller->Start(*data_);
    commands_.clear();
    prepared_ = false;
  }

  // The position and velocity stages of the next step.
  void Prepare() {
    if (!std::exchange(prepared_, true)) mj_step1(model(), data_.get());
  }

  void StepPhysics() {
    Prepare();
    for (; !commands_.empty() && commands_.front().due <= tick_; commands_.pop_front()) {
      std::span<const float> rest = commands_.front().action;
      for (const auto& controller : parts_.controllers) {
        controller->Command(*data_, rest.first(controller->action_size()));
        rest = rest.subspan(controller->action_size());
      }
    }
    for (const auto& controller : parts_.controllers) controller->Control(*data_);
    // Runge-Kutta cannot be taken in two halves.
    (model()->opt.integrator == mjINT_RK4 ? mj_step : mj_step2)(model(), data_.get());
    prepared_ = false;
    ++tick_;
  }

  [[nodiscard]] bool Diverged() const {
    return std::ranges::any_of(std::array{mjWARN_BADQPOS, mjWARN_BADQVEL, mjWARN_BADQACC,
                                          mjWARN_BADCTRL, mjWARN_CONTACTFULL, mjWARN_CNSTRFULL},
                               [&](int warning) { return data_->warning[warning].number > 0; });
  }

  EnvironmentParts parts_;
  Data data_;
  Look look_;
  Renderer renderer_;
  std::optional<RandomDynamics> dynamics_;
  std::optional<RealTime> clock_;
  bool prepared_ = false;

  // In physics steps.
  const int longest_delay_;
  int delay_ = 0;
  int64_t tick_ = 0;
  std::deque<Command> commands_;  // On their way to the controllers.
};

}  // namespace

std::unique_ptr<Environment> MakeMujocoEnvironment(EnvironmentParts parts, const Config& config,
                                                   const EnvironmentOptions& options) {
  return std::make_unique<MujocoEnvironment>(std::move(parts), config, options.training);
}

}  // namespace deguv
